import { relative } from "node:path";
import { changesBetween, filesMatching, gitOutput } from "../base/git/mod.ts";
import { recordProviderProcess } from "../base/store/mod.ts";
import { excerpt, someOf } from "../words.ts";
import { openConflicts, restoreTree } from "../members/worktree/mod.ts";
import { placeOf } from "./baseline.ts";
import { runCheckCommand } from "./check_command.ts";
import { holdFor } from "./hold.ts";
import { runReviews } from "./review.ts";
import type { FolderToCheck, RoundFailure, Submission } from "./work_request.ts";

const FILES_NAMED = 30;

/** Puts a round's work through each test in turn, and gives the first failure, if there is one. */
export async function judgeRound(submission: Submission): Promise<RoundFailure | undefined> {
  const { work, progress, prepared: { claim } } = submission;
  work.began?.("check", { ...progress, turnId: claim.turnId, tree: submission.tree });
  return checkSchema(submission) ?? checkConflicts(submission) ??
    await checkProtectedPaths(submission) ??
    await runChecks({ ...submission, restore: work.land && submission.tree }) ??
    await runReviews(submission) ?? await work.land?.(submission);
}

/** Runs the check commands in the member's folder, until one fails. */
export async function runChecks(folder: FolderToCheck): Promise<RoundFailure | undefined> {
  const { prepared, checks, round, restore } = folder;
  const { store } = prepared.claim.caller.runtime;
  for (const command of checks.commands) {
    const failure = await holdFor(folder, { kind: "check", prompt: command }, async (turn) => {
      turn.note("tool", `check ${command}`);
      const { check, problem } = await runCheckCommand(prepared.claim, command, {
        dir: prepared.grant.dir,
        signal: turn.signal,
        spawned: (pid) => store.attempt(() => recordProviderProcess(store, turn.id, pid)),
      });
      round.check = check;
      const summary = `failed its check: ${problem}`;
      const advice = "Find the cause and fix it. The check runs again when you have replied.";
      const failure = { kind: "check_failed", summary, evidence: check.output, advice } as const;
      return { reply: check.output, failure: problem ? failure : undefined };
    });
    // What a check writes is no part of the work, and must not land with it.
    if (restore && prepared.worktree) await restoreTree(prepared.worktree, restore);
    if (failure) return failure;
  }
}

/** The failure for files in which other work conflicts. The member's next prompt lists them too. */
export function conflictFailure(files: readonly string[]): RoundFailure {
  return {
    kind: "merge_conflict",
    summary: `conflicts with other work in ${someOf(files, FILES_NAMED)}`,
    advice: "Resolve the conflicts, keeping what both sides meant to do.",
  };
}

/** A reply that fits is replaced by its bare JSON. */
function checkSchema(
  { request: { schema }, progress, round }: Submission,
): RoundFailure | undefined {
  const read = schema?.read(progress.reply ?? "");
  if (!read) return undefined;
  if ("json" in read) {
    progress.reply = read.json;
    round.metSchema = true;
    return undefined;
  }
  const advice = "Reply again, with nothing but JSON that is valid against the schema.";
  return {
    kind: "schema_mismatch",
    summary: "doesn't fit the schema",
    evidence: read.problem,
    advice,
  };
}

function checkConflicts(
  { prepared: { worktree }, work, tree }: Submission,
): RoundFailure | undefined {
  const files = work.land && worktree ? openConflicts(worktree, tree) : [];
  return files.length > 0 ? conflictFailure(files) : undefined;
}

async function checkProtectedPaths(submission: Submission): Promise<RoundFailure | undefined> {
  const { prepared, checks: { protect }, progress: { base }, tree } = submission;
  if (protect.length === 0 || base === undefined || tree === undefined) return undefined;
  const { files } = await changesBetween(placeOf(prepared), base, tree);
  // git names files from the top of the repository, and the member may work in a folder below it.
  const folder = prepared.worktree
    ? relative(prepared.worktree.path, prepared.grant.dir)
    : await gitOutput(prepared.grant.dir, ["rev-parse", "--show-prefix"]);
  const touched = filesMatching(files, protect, folder);
  if (touched.length === 0) return undefined;
  const [command, output] = [`protect=${protect.join(",")}`, touched.join("\n")];
  submission.round.check = { command, exitCode: 1, output: excerpt(output, 8000) };
  const failure: RoundFailure = {
    kind: "check_failed",
    summary: `changed protected paths: ${someOf(touched, FILES_NAMED)}`,
    advice: "Put those files back exactly as they were, and do the work without changing them.",
  };
  const step = { kind: "check", prompt: command } as const;
  return holdFor(submission, step, () => Promise.resolve({ reply: output, failure }));
}
