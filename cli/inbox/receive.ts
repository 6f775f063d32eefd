import {
  findInbox,
  Handover,
  inboxById,
  memberNamed,
  messageJson,
  ownName,
  waitingFor,
} from "../../team/inbox/mod.ts";
import { type StoredInboxMessage, threadOf, watchStore } from "../../team/store/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import type { Text } from "../output/text.ts";
import { body, heading, TEAM_FLAG } from "./view.ts";

export default defineCommand({
  usage: "-t TEAM --as NAME",
  about: "They are marked only once they were written out, and for that member alone. " +
    "Without --as it prints every message and marks none.",
  examples: ["lmctl team receive -t docs-pass --as editor --wait 10m"],
  flags: {
    team: TEAM_FLAG,
    as: { value: "NAME", help: "The reader. Inside a turn, you" },
    peek: { help: "Leave them unread" },
    wait: waitFlag("Wait until there is one"),
    json: JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, caller: open }): Promise<void> {
    const deadline = Date.now() + (args.duration("wait") ?? 0);
    const caller = await open();
    const { runtime } = caller;
    const inbox = await findInbox(caller, args.text("team"));
    const name = args.text("as") ?? ownName(caller);
    const reader = name === undefined ? undefined : memberNamed(inbox, name);
    const look = (): StoredInboxMessage[] =>
      reader ? waitingFor(runtime.store, reader) : threadOf(runtime.store, inbox.id);

    for await (const _ of watchStore(runtime.store, caller.signal)) {
      if (channel.gone.aborted || caller.turn?.ended) return;
      // Throws if the team was deleted during the wait.
      inboxById(runtime.store, inbox.id);
      const seen = look();
      const taking = reader && seen.length > 0 && !args.has("peek");
      using handover = taking ? new Handover(runtime, reader) : undefined;
      const messages = handover?.messages ?? seen;
      if (messages.length === 0 && Date.now() < deadline) continue;

      if (args.has("json")) printJson(channel, { messages: messages.map(messageJson) });
      else if (messages.length > 0) channel.out(listing(messages));
      else channel.out(reader ? "No new messages." : "No messages.");
      if (handover && await channel.flush()) handover.markRead();
      return;
    }
  },
});

function listing(messages: readonly StoredInboxMessage[]): Text {
  const each = messages.map(({ message }) => [heading(message), "\n", body(message, "  "), "\n\n"]);
  return [each, `(${count(messages.length, "message")})`];
}
