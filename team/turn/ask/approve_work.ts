import {
  addAsk,
  askAbout,
  askById,
  closeAsk,
  type MemberRef,
  openAskRows,
} from "../../base/store/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Doubt } from "../../gate/mod.ts";
import { notify } from "../../programs/notify/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { excerpt } from "../../words.ts";
import { askName, describeAsk } from "./open_asks.ts";

/** What a person has said to the gate's doubts about some work. */
export interface WorkApproval {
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
  const row = known ?? askById(store, addAsk(store, ask));
  if (!row) throw new LmctlError("storage", "A new approval is gone from the store");
  const id = askName(row.id);
  if (!known) {
    const { alias, team } = member;
    const text = `${alias} needs approval for: ${excerpt(row.text, 500)}`;
    const about = { id, kind: row.kind, ask: describeAsk(store, row) };
    notify(caller, { event: "asked", text, team, member: alias, ...about });
  }
  const state = row.state === "open" || row.state === "approved" ? row.state : "denied";
  return { id, state, summary, reason: row.answer ?? undefined };
}
