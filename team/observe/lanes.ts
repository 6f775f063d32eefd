import { holderAmong } from "../turn/claim/mod.ts";
import { asError } from "../error.ts";
import {
  findRelay,
  type MemberName,
  type MessageSummary,
  summarizeLane,
} from "../talk/mail/mod.ts";
import { type Lane, lanes } from "../turn/messages/mod.ts";
import type { Store } from "../base/store/mod.ts";
import { rereadMember } from "../members/teamfile/mod.ts";
import { commandLine } from "../words.ts";
import type { Running } from "./state.ts";

/** A lane, with what it is waiting for. */
export interface LaneStatus {
  sender: MemberName;
  receiver: MemberName;
  messages: MessageSummary[];
  /** `waiting` moves by itself once it can. `stalled`, `failed` and `undeliverable` need a person. */
  state: "delivering" | "waiting" | "stalled" | "failed" | "undeliverable";
  reason: string;
}

/** Every lane that holds something, and why. */
export function laneStatuses(store: Store, running: Running): LaneStatus[] {
  const relayed = findRelay()?.draining === true;
  return lanes(store).map((lane) => ({
    sender: lane.sender,
    receiver: lane.receiver,
    messages: summarizeLane(lane),
    ...laneState(store, lane, { running, relayed }),
  }));
}

/** The message that holds a lane up. */
export function headOfLane({ messages }: LaneStatus): MessageSummary {
  return messages.find(({ state }) => state === "failed") ?? messages[0];
}

/** The command that gets a lane going, if it needs one and one can. A used-up cap needs a new one. */
export function deliverCommand(lane: LaneStatus): string | null {
  if (lane.state !== "stalled" && lane.state !== "failed") return null;
  const { name, errorKind } = headOfLane(lane);
  const cap = errorKind === "budget_exceeded" ? ["--max-turns", "1"] : [];
  return commandLine("mail", "deliver", name, ...cap);
}

function laneState(
  store: Store,
  { receiver, messages }: Lane,
  { running, relayed }: { running: Running; relayed: boolean },
): Pick<LaneStatus, "state" | "reason"> {
  try {
    const { line } = rereadMember(store, receiver).member;
    if (!line.sessionId) return { state: "undeliverable", reason: `${line.alias} has no session` };
  } catch (thrown) {
    return { state: "undeliverable", reason: asError(thrown).message };
  }
  const parked = messages.find(({ state }) => state === "failed");
  if (parked) return { state: "failed", reason: parked.errorMessage ?? "" };
  if (messages.some(({ state }) => state === "in_flight")) {
    return { state: "delivering", reason: "" };
  }
  const busy = holderAmong(running.turns, receiver) && `${receiver.alias} is busy`;
  const trouble = messages.find(({ errorMessage }) => errorMessage)?.errorMessage;
  const reason = [busy || trouble, !relayed && "no relay is delivering"].filter(Boolean).join("; ");
  return { state: relayed ? "waiting" : "stalled", reason };
}
