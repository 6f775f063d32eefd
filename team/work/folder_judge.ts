/** Judges what a member did in a chat, a mail or an op. Its check runs in its own folder. */
import { relative } from "node:path";
import { changesBetween, gitOutput, type GitPlace, snapshotTree } from "../base/git/mod.ts";
import { type Checks, checksFor, hasChecks } from "../base/policy/mod.ts";
import {
  forgetUncheckedWork,
  recordProviderProcess,
  saveUncheckedWork,
  uncheckedWork,
  type WorkKey,
} from "../base/store/mod.ts";
import { isWorkFailure, LmctlError } from "../error.ts";
import { guardProtectedPaths, type Refusal, runCheck } from "../gate/mod.ts";
import type { Runner } from "../gate/runner/mod.ts";
import { runConfined, turnMark } from "../programs/process/mod.ts";
import { requireSandbox } from "../programs/sandbox/mod.ts";
import { checkPolicy } from "../turn/sandbox/mod.ts";
import type { PreparedTurn } from "../turn/mod.ts";
import { takeSnapshot } from "../workspace/mod.ts";
import { holdFor } from "./hold.ts";
import { findReviewer, runReviews } from "./review.ts";
import type { Judge, Submission } from "./rounds.ts";
import type { WorkRequest } from "./work_request.ts";

/** The files that some work started from. Outside git there is no tree. */
interface Start {
  prepared: PreparedTurn;
  key: WorkKey;
  tree?: string;
  /** Whether an earlier try left changes that never passed. */
  leftUnchecked: boolean;
}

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
      if (possible && hasChecks(possible)) start ??= await noteStart(prepared, possible, name);
      return start !== undefined || schema !== undefined;
    },

    async judge(submission) {
      const { prepared, round } = submission;
      const tree = start && await treeOf(prepared);
      if (start?.tree !== undefined && tree === undefined) {
        throw new LmctlError("invalid", `${prepared.grant.dir} is no longer in a git repository`);
      }
      const changed = start !== undefined &&
        (tree === undefined || tree !== start.tree || round.number > 1 || start.leftUnchecked);
      const checks = checksFor(start && asked !== "none" ? asked : {}, prepared.grant, changed);
      const diff = start?.tree && tree
        ? { place: placeOf(prepared), from: start.tree, to: tree }
        : undefined;
      const refusal = checkSchema(submission) ?? await checkPaths(submission, checks, diff) ??
        await checkCommands(submission, checks) ??
        await runReviews(submission, checks.reviewers, { dir: prepared.grant.dir, diff });
      if (refusal) refused = { tree };
      return refusal;
    },

    passed: forget,

    // The next try owes a check if this one or an earlier one left changes that no round judged, or
    // if it is named work that has failed a round.
    async failed(error) {
      if (!start || (refused ? name !== undefined : start.leftUnchecked)) return;
      const { prepared } = start;
      const isAsLastSeen = isWorkFailure(error.kind) ||
        await treeOf(prepared).catch(() => null) === (refused ?? start).tree;
      if (!isAsLastSeen) return;
      prepared.claim.caller.runtime.store.attempt(forget);
      // If the work is tried again, it starts from the files as they are then.
      start = undefined;
    },
  };
}

async function noteStart(prepared: PreparedTurn, checks: Checks, name?: string): Promise<Start> {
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

async function treeOf({ worktree, grant }: PreparedTurn): Promise<string | undefined> {
  return worktree ? (await takeSnapshot(worktree)).tree : await snapshotTree(grant.dir);
}

/** Where git is asked about a member's files. */
function placeOf({ worktree, grant }: PreparedTurn): GitPlace {
  return worktree ?? grant.dir;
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
