/** Judges what a member did in a chat, a mail or an op. Its check runs in its own folder. */
import { checksFor, hasChecks } from "../base/policy/mod.ts";
import { forgetUncheckedWork } from "../base/store/mod.ts";
import { isWorkFailure, LmctlError } from "../error.ts";
import type { Refusal } from "../gate/mod.ts";
import type { Start } from "./folder_checks.ts";
import type { Judge, Submission } from "./rounds.ts";
import type { WorkRequest } from "./work_request.ts";

/** Most chats have no check, and are spared the loading of the gate. */
const loadChecks = (): Promise<typeof import("./folder_checks.ts")> => import("./folder_checks.ts");

/**
 * The store keeps the files that the work started from until it passes, so work that a crash or a
 * timeout cut off can't go unchecked at its next try.
 */
export function judgeInFolder({ checks: asked = {}, name }: WorkRequest): Judge {
  let start: Start | undefined;
  /** The files as the last round left them, if one was refused. */
  let refused: { tree?: string } | undefined;
  const forget = (): void => {
    if (start) forgetUncheckedWork(start.prepared.claim.caller.runtime.store, start.key);
  };

  return {
    async prepare(prepared, { schema }) {
      const possible = asked !== "none" && checksFor(asked, prepared.grant, true);
      if (possible && hasChecks(possible)) {
        start ??= await (await loadChecks()).noteStart(prepared, possible, name);
      }
      return start !== undefined || schema !== undefined;
    },

    async judge(submission) {
      const { prepared, round } = submission;
      const { runChecks, treeOf } = await loadChecks();
      const tree = start && await treeOf(prepared);
      if (start?.tree !== undefined && tree === undefined) {
        throw new LmctlError("invalid", `${prepared.grant.dir} is no longer in a git repository`);
      }
      const changed = start !== undefined &&
        (tree === undefined || tree !== start.tree || round.number > 1 || start.leftUnchecked);
      const checks = checksFor(start && asked !== "none" ? asked : {}, prepared.grant, changed);
      const refusal = checkSchema(submission) ??
        await runChecks(submission, checks, { from: start?.tree, to: tree });
      if (refusal) refused = { tree };
      return refusal;
    },

    passed: forget,

    // The next try owes a check if this one or an earlier one left changes that no round judged, or
    // if it is named work that has failed a round.
    async failed(error) {
      if (!start || (refused ? name !== undefined : start.leftUnchecked)) return;
      const { prepared } = start;
      const { treeOf } = await loadChecks();
      const isAsLastSeen = isWorkFailure(error.kind) ||
        await treeOf(prepared).catch(() => null) === (refused ?? start).tree;
      if (!isAsLastSeen) return;
      prepared.claim.caller.runtime.store.attempt(forget);
      // If the work is tried again, it starts from the files as they are then.
      start = undefined;
    },
  };
}

/** A reply that fits is replaced by its bare JSON. */
function checkSchema(submission: Submission): Refusal | undefined {
  const read = submission.request.schema?.read(submission.reply);
  if (!read) return undefined;
  if ("json" in read) {
    submission.reply = read.json;
    submission.round.metSchema = true;
    return undefined;
  }
  return {
    kind: "schema_mismatch",
    summary: "doesn't fit the schema",
    evidence: read.problem,
    advice: "Reply again, with nothing but JSON that is valid against the schema.",
  };
}
