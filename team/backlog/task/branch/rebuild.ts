/** Makes a landing branch anew, without some commits, and moves it once. Nobody is paid for that. */
import { basename, join } from "node:path";
import { refuseCheckedOut, waitForLock } from "../../../base/git/mod.ts";
import { homeFolder } from "../../../base/platform/mod.ts";
import {
  type BranchKey,
  landingBranchRow,
  type Store,
  taskById,
  type TaskRow,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { excerpt, shellWord, someOf } from "../../../words.ts";
import type { Entrant, Outcome } from "../../queue/mod.ts";
import { sha256 } from "../../../sha256.ts";
import { lostBase } from "./base.ts";
import { type Leaving, makeMove, type TaskMove } from "./branch_move.ts";
import { holdCommit, isRevision } from "./fates.ts";
import { type FlatCommit, flatten, footOf } from "./flatten.ts";
import { type BranchState, followBranch } from "./follow.ts";
import type { Rebuilder } from "./open_rebuilder.ts";
import { type Item, settle } from "./settle.ts";
import { tasksOfOtherTeams } from "./other_teams.ts";

export interface RebuildRequest {
  /** Whether it goes onto the base as that is now. If not, it stays on what it is built on. */
  movesToBase(state: BranchState): boolean;
  /** Why a task is to leave the branch, if it is. */
  leaving?(task: TaskRow): Leaving | undefined;
  /** New work that is to take the place of its task's commit. */
  revision?: { taskId: number; entrant: Entrant };
}

/** Waits to be the only one that rebuilds a team's branches. */
export async function lockRebuilds(team: string, signal: AbortSignal): Promise<Disposable> {
  const name = `${(await sha256(team)).slice(0, 16)}.lock`;
  return await waitForLock(
    join(homeFolder("rebuilds"), name),
    "another rebuild of the team's branch",
    signal,
  );
}

/**
 * Hold `lockRebuilds`, and the queue of a run that lands on the branch. With a revision it gives
 * what came of that, or nothing if its task has no commit there to replace.
 */
export async function rebuildBranch(
  rebuilder: Rebuilder,
  key: BranchKey,
  request: RebuildRequest,
): Promise<Outcome | undefined> {
  const { store, caller: { signal }, options: { listener } } = rebuilder;
  const { checkout } = key;
  const leaving = (task: TaskRow): Leaving | undefined =>
    task.team === key.team ? request.leaving?.(task) : undefined;
  await refuseCheckedOut(checkout, key.name);
  while (true) {
    const state = await followBranch(store, key);
    if (!state) throw lostBase(landingBranchRow(store, key));
    const commits = await flatten({ ...key, base: state.base }, state.commits);
    const others = tasksOfOtherTeams(store, key, commits);
    const items = commits.map((commit) => itemOf(store, commit, { ...request, others }));
    const revised = items.find(({ revision }) => revision);
    const builtOn = request.movesToBase(state) ? state.base : undefined;
    const isAsked = ({ tasks }: Item): boolean => tasks.some(leaving);
    if (!builtOn && !revised && !items.some(isAsked)) return undefined;

    const onto = builtOn ?? await footOf(checkout, state.commits);
    const to = await settle(rebuilder, items, {
      ...key,
      leaving,
      onto,
      old: state.tip,
      isNewBase: !!builtOn,
    });
    const outcome = revised?.outcome;
    if (outcome && outcome.state !== "landed") return outcome;
    refuseLosingCommits(key, items, onto);

    await holdOldCommits(checkout, state, { items, to });
    signal.throwIfAborted();
    if (outcome?.merged) revised?.revision?.landing?.(outcome.merged, outcome);
    const tasks = items.flatMap(movesOf);
    if (!await makeMove(store, key, { from: state.tip, to, builtOn, tasks })) continue;
    for (const text of items.flatMap((item) => warningsOf(key, item))) listener?.warned?.(text);
    return outcome;
  }
}

function itemOf(
  store: Store,
  commit: FlatCommit,
  { revision, others }: RebuildRequest & { others: ReadonlyMap<string | undefined, TaskRow[]> },
): Item {
  const tasks = [
    ...commit.taskIds.map((id) => taskById(store, id)),
    ...others.get(commit.id) ?? [],
  ];
  const isRevised = tasks.length === 1 && tasks[0].id === revision?.taskId && !tasks[0].taken;
  return { ...commit, tasks, revision: isRevised ? revision.entrant : undefined };
}

/** A commit of the person's own has no agent that could resolve its conflicts. */
function refuseLosingCommits({ name }: BranchKey, items: readonly Item[], onto: string): void {
  const lost = items.find(({ tasks, outcome }) => tasks.length === 0 && outcome?.conflicts);
  if (!lost) return;
  const subject = excerpt(lost.message.split("\n")[0], 60);
  const without = items.flatMap(({ tasks, leaving }) =>
    leaving && leaving.state !== "taken" ? tasks : []
  );
  throw new LmctlError(
    "merge_conflict",
    `Cannot rebuild ${name}: your commit ${
      lost.id.slice(0, 12)
    } ("${subject}") would conflict in ` +
      `${someOf(lost.outcome?.conflicts ?? [])}${
        without.length > 0 ? `, without ${someOf(without.map((task) => task.name))}` : ""
      }`,
    {
      hint:
        `the branch is as it was; \`git rebase -i ${onto.slice(0, 12)} ${shellWord(name)}\` lets ` +
        "you resolve or remove that commit, and lmctl follows what you do",
    },
  );
}

/** Nothing else tells of another team's task, or of one that is being revised and keeps its state. */
function warningsOf({ team, name }: BranchKey, { tasks, leaving }: Item): string[] {
  if (leaving?.state !== "queued") return [];
  return tasks.filter(({ taken }) => !taken).flatMap((task) => {
    const named = task.team === team ? task.name : `${task.name} of ${basename(task.team)}`;
    if (isRevision(task)) {
      return `the commit that ${named} revises has left ${name}: ${leaving.reason}`;
    }
    return task.team === team ? [] : `${named} is queued: ${leaving.reason}`;
  });
}

/** Holds the old branch too, if that has anything which the new one lacks. */
async function holdOldCommits(
  checkout: string,
  { tip, commits }: BranchState,
  { items, to }: { items: readonly Item[]; to: string },
): Promise<void> {
  const old = new Set(
    items.flatMap(({ id, leaving }) => leaving && leaving.state !== "taken" ? id : []),
  );
  if (tip && tip !== to && commits.length > 0) old.add(tip);
  for (const commit of old) await holdCommit(checkout, commit);
}

function movesOf({ id, parents, tasks, outcome, leaving, revision }: Item): TaskMove[] {
  const { commit = id, base: parent = parents[0] } = leaving ? {} : outcome?.merged ?? {};
  const isSame = revision || (commit === id && !leaving);
  return isSame ? [] : tasks.map((task) => ({ taskId: task.id, commit, parent, leaving }));
}
