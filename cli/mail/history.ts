import { findMessage } from "../../team/mail/mod.ts";
import { replyTo } from "../../team/messages/mod.ts";
import { currentTurn } from "../../team/observe/mod.ts";
import {
  deliveriesOf,
  messageName,
  type MessageRow,
  messageText,
  type Store,
  turnById,
} from "../../team/store/mod.ts";
import { isoTime, localTime } from "../../team/time.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { stateText } from "../observe/state.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { styled } from "../output/text.ts";
import { messageJson, nameOf } from "./message_view.ts";

interface Step {
  at: number;
  event: string;
  detail: string | null;
}

export default defineCommand({
  usage: "ID",
  examples: ["lmctl mail history msg_12"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const { store } = caller.runtime;
    const message = findMessage(caller, args.positionals[0]);
    const steps = stepsOf(store, message);
    const text = messageText(store, message.id);
    const replyText = message.state === "delivered" ? replyTo(store, message) : null;
    if (args.has("json")) {
      const history = steps.map((step) => ({ ...step, at: isoTime(step.at) }));
      return printJson(channel, { ...messageJson(store, message), text, replyText, history });
    }
    const lane = `${nameOf(store, message.senderId)} → ${nameOf(store, message.receiverId)}`;
    printLines(channel, [
      [styled("bold", messageName(message.id)), `  ${lane}  `, stateText(message.state)],
      ...table(
        steps.map((
          { at, event, detail },
        ) => [`  ${localTime(at)}`, stateText(event), detail ?? ""]),
      ),
      ...["", styled("bold", "Text"), text],
      ...replyText === null ? [] : ["", styled("bold", "Reply"), replyText],
    ]);
  },
});

function stepsOf(store: Store, message: MessageRow): Step[] {
  const { id, inLane, state, createdAt, settledAt, errorMessage } = message;
  const steps: Step[] = [{ at: createdAt, event: inLane ? "queued" : "accepted", detail: null }];
  for (const row of deliveriesOf(store, id).flatMap((turnId) => turnById(store, turnId) ?? [])) {
    const turn = currentTurn(store, row);
    steps.push({ at: turn.startedAt, event: "in_flight", detail: `pid ${turn.pid}` });
    if (turn.state === "running") continue;
    const event = turn.state === "ok" ? "delivered" : "delivery_failed";
    steps.push({ at: turn.endedAt ?? turn.startedAt, event, detail: turn.errorMessage });
  }
  if (settledAt === null || state === "delivered" || state === "in_flight") return steps;
  const repeated = errorMessage === steps.at(-1)?.detail;
  return [...steps, { at: settledAt, event: state, detail: repeated ? null : errorMessage }];
}
