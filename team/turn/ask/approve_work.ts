import { addAsk, askAbout, closeAsk, type MemberRef, openAskRows } from "../../base/store/mod.ts";
import type { Doubt } from "../../gate/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { addedAsk, askName, describeAsk } from "./open_asks.ts";
import { notifyOfAsk } from "./wait_for_person.ts";

/** What a person has said to the gate's doubts about some work. */
interface WorkApproval {
  id: string;
  state: "open" | "approved" | "denied";
  /** The doubts. It completes "Coder's work …". */
  summary: string;
  /** Why it was denied, if the person said so. */
  reason?: string;
}

/** Gives the approval for some doubts, and opens one if there is none. It stays open across runs. */
export function approvalOfWork(
  caller: Caller,
  member: MemberRef,
  doubts: readonly Doubt[],
): WorkApproval {
  const { store, liveness: { owner } } = caller.runtime;
  const subject = doubts.map(({ key }) => key).join(" ");
  const summary = doubts.map(({ summary }) => summary).join("; and ");
  // Work that a member has changed since its last merge waits for the earlier approval no longer.
  for (const other of openAskRows(store)) {
    if (other.memberId !== member.id || other.subject === null || other.subject === subject) {
      continue;
    }
    closeAsk(store, other.id, { state: "withdrawn" });
  }
  const known = askAbout(store, member.id, subject);
  const text = `work that ${summary}`;
  const ask = { kind: "approval", memberId: member.id, turnId: 0, owner, text, subject } as const;
  const row = known ?? addedAsk(store, addAsk(store, ask));
  if (!known) notifyOfAsk(caller, describeAsk(store, row));
  const state = row.state === "open" || row.state === "approved" ? row.state : "denied";
  return { id: askName(row.id), state, summary, reason: row.answer ?? undefined };
}
