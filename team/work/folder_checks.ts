/** The checks and reviews of work in a member's own folder, and the snapshots that they compare. */
import { relative } from "node:path";
import { changesBetween, gitOutput, type GitPlace, snapshotTree } from "../base/git/mod.ts";
import type { Checks } from "../base/policy/mod.ts";
import {
  recordProviderProcess,
  saveUncheckedWork,
  uncheckedWork,
  type WorkKey,
} from "../base/store/mod.ts";
import { LmctlError } from "../error.ts";
import { guardProtectedPaths, type Refusal, runCheck } from "../gate/mod.ts";
import type { Runner } from "../gate/runner/mod.ts";
import { runConfined, turnMark } from "../programs/process/mod.ts";
import { requireSandbox } from "../programs/sandbox/mod.ts";
import { checkPolicy } from "../turn/sandbox/mod.ts";
import type { PreparedTurn } from "../turn/mod.ts";
import { takeSnapshot } from "../workspace/mod.ts";
import { holdFor } from "./hold.ts";
import { findReviewer, runReviews } from "./review.ts";
import type { Submission } from "./rounds.ts";

/** The files that some work started from. Outside git there is no tree. */
export interface Start {
  prepared: PreparedTurn;
  key: WorkKey;
  tree?: string;
  /** Whether an earlier try left changes that never passed. */
  leftUnchecked: boolean;
}

export async function noteStart(
  prepared: PreparedTurn,
  checks: Checks,
  name?: string,
): Promise<Start> {
  const { claim: { caller: { runtime: { store } }, member }, grant, worktree } = prepared;
  if (checks.commands.length > 0) await requireSandbox();
  for (const address of checks.reviewers) findReviewer(prepared, address);
  const key: WorkKey = [member.id, name ?? ""];
  const earlier = uncheckedWork(store, key);
  // Between two chats the user may have changed the checkout, and that isn't the member's work.
  const isOwn = name !== undefined || worktree !== undefined;
  const tree = (isOwn && earlier?.baseTree) || await treeOf(prepared);
  if (checks.protect.length > 0 && tree === undefined) {
    throw new LmctlError("invalid", `Cannot protect paths in ${grant.dir}, which isn't in git`, {
      hint: "run `git init` there, or leave protect out",
    });
  }
  saveUncheckedWork(store, key, tree);
  return { prepared, key, tree, leftUnchecked: earlier !== undefined };
}

export async function treeOf({ worktree, grant }: PreparedTurn): Promise<string | undefined> {
  return worktree ? (await takeSnapshot(worktree)).tree : await snapshotTree(grant.dir);
}

/** The first refusal of the work between two trees, if any. */
export async function runChecks(
  submission: Submission,
  checks: Checks,
  { from, to }: { from?: string; to?: string },
): Promise<Refusal | undefined> {
  const { prepared } = submission;
  const diff = from && to ? { place: placeOf(prepared), from, to } : undefined;
  return await checkPaths(submission, checks, diff) ?? await checkCommands(submission, checks) ??
    await runReviews(submission, checks.reviewers, { dir: prepared.grant.dir, diff });
}

/** Where git is asked about a member's files. */
function placeOf({ worktree, grant }: PreparedTurn): GitPlace {
  return worktree ?? grant.dir;
}

async function checkPaths(
  submission: Submission,
  { protect }: Checks,
  diff?: { place: GitPlace; from: string; to: string },
): Promise<Refusal | undefined> {
  if (protect.length === 0 || !diff) return undefined;
  const { worktree, grant: { dir } } = submission.prepared;
  const { files } = await changesBetween(diff.place, diff.from, diff.to);
  // git names files from the top of the repository, and the member may work in a folder below it.
  const folder = worktree
    ? relative(worktree.path, dir)
    : await gitOutput(dir, ["rev-parse", "--show-prefix"]);
  const touched = guardProtectedPaths(files, { protect, folder });
  if (!touched?.check) return undefined;
  submission.round.check = touched.check;
  const step = { kind: "check", prompt: touched.check.command } as const;
  return (await holdFor(submission, step, () => Promise.resolve(touched))).refusal;
}

async function checkCommands(
  submission: Submission,
  { commands }: Checks,
): Promise<Refusal | undefined> {
  const { claim: { caller: { runtime: { store, liveness } }, member }, grant } =
    submission.prepared;
  for (const command of commands) {
    const policy = checkPolicy(submission.prepared.claim, grant, submission.prepared.secretFiles);
    const step = { kind: "check", prompt: command } as const;
    const { check, refusal } = await holdFor(submission, step, (turn) => {
      turn.note("tool", `check ${command}`);
      // With the turn's mark, its processes are ended when the member is recovered after a crash.
      const runner: Pick<Runner, "run"> = {
        run: (job) =>
          runConfined(command, {
            ...job,
            policy,
            dir: grant.dir,
            mark: turnMark(liveness.owner, turn.id),
            spawned: (pid) => store.attempt(() => recordProviderProcess(store, turn.id, pid)),
          }),
      };
      const demands = { commands: [command], folder: "", timeoutMs: member.line.checkTimeoutMs };
      return runCheck({ commit: "", tree: "" }, demands, { runner, signal: turn.signal });
    });
    submission.round.check = check;
    if (refusal) return refusal;
  }
}
