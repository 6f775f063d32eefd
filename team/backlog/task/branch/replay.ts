/** Puts a branch's commits on another commit, through a queue of their own. No branch moves. */
import {
  changesBetween,
  type Commit,
  commitTree,
  replayTree,
  repositoryAt,
  treeOf,
} from "../../../base/git/mod.ts";
import { checksFor } from "../../../base/policy/mod.ts";
import type { TaskRow } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { type Candidate, type Demands, guardProtectedPaths } from "../../../gate/mod.ts";
import { loadTeam, teamName } from "../../../members/teamfile/mod.ts";
import { hold, refName, releaseAll } from "../../../workspace/mod.ts";
import {
  type Entrant,
  type Merge,
  mergeOnto,
  MergeQueue,
  type Outcome,
  type Tip,
} from "../../queue/mod.ts";
import { checksOfTask } from "../hand_over.ts";
import { demandsOfLine } from "../work/open_task.ts";
import { defaultLines, grantForTasks } from "../task_lines.ts";
import { lineOf } from "../task_view.ts";
import { withTaskId } from "./trailers.ts";
import { type Rebuilder, rebuilderFor } from "./open_rebuilder.ts";

/** A commit that is to stay on the branch. */
export interface Replay {
  original: Commit;
  /** Whose it is. The person's own commits are kept whatever a check would say of them. */
  task?: TaskRow;
  /** Its task's new work, which takes its place. */
  revision?: Entrant;
}

/** Gives what came of each commit, in their order, and the new tip. */
export async function replayCommits(
  rebuilder: Rebuilder,
  replays: readonly Replay[],
  { checkout, onto }: { checkout: string; onto: string },
): Promise<{ outcomes: Outcome[]; tip: string }> {
  let tip: Tip = { commit: onto, tree: await treeOf(checkout, onto) };
  const byCommit = new Map(replays.map((replay) => [replay.original.id, replay]));
  // Nothing else keeps the new commits from `git gc` while they are checked.
  const holder = {
    id: `rebuild-${refName(teamName(rebuilder.team))}`,
    repository: await repositoryAt(checkout),
  };
  const queue = new MergeQueue({
    tip: () => Promise.resolve(tip),
    move: (_from, to) => Promise.resolve(void (tip = to)),
    async merge(candidate, below) {
      const replay = byCommit.get(candidate.commit);
      const merge = replay && !replay.revision
        ? await copyOnto(replay, candidate, below)
        : await mergeOnto(candidate, below);
      if (merge.merged) await hold(holder, merge.merged.commit);
      return merge;
    },
  }, rebuilder.gate.slots);

  const entrants = replays.map((replay) =>
    replay.revision ?? entrantOf(rebuilder, checkout, replay)
  );
  const stop = new AbortController();
  const submitted = entrants.map(async (entrant, at) => {
    using place = queue.join(replays[at].original.id);
    return await place.submit({
      candidate: entrant.candidate,
      // Nobody resolves a conflict here, so none is to wait for another.
      paths: [],
      signal: AbortSignal.any([entrant.signal, stop.signal]),
      judge: entrant.judge,
    });
  });
  try {
    return { outcomes: await Promise.all(submitted), tip: tip.commit };
  } finally {
    stop.abort();
    await Promise.allSettled(submitted);
    await releaseAll(holder);
  }
}

/** What each task's commit must pass. Its guards, hooks and review were for the change itself. */
export function demandsOfTask(rebuilder: Rebuilder, checkout: string, task: TaskRow): Demands {
  const { caller, store, gate } = rebuilder;
  const team = loadTeam(store, task.team);
  const line = lineOf(store, task);
  const member = team.members.find(({ id }) => id === line) ?? defaultLines(team).at(0);
  if (!member) {
    throw new LmctlError(
      "invalid",
      `Cannot check ${task.name}: its team has no member that may change files`,
    );
  }
  const grant = grantForTasks(caller, { team, member });
  const { commands, protect } = checksFor(checksOfTask(store, task, rebuilder.checks), grant, true);
  const demands = { ...demandsOfLine(rebuilder, member, { grant, checkout }), commands, protect };
  gate.expect(demands);
  return { ...demands, skip: ["guards", "hooks", "old tests"] };
}

function entrantOf(
  rebuilder: Rebuilder,
  checkout: string,
  { original, task }: Replay,
): Entrant {
  const { caller: { signal }, options: { listener } } = rebuilder;
  const { id: commit, tree, parents: [base] } = original;
  const message = task ? withTaskId(original.message, task) : original.message;
  return {
    candidate: { checkout, base, commit, tree, message },
    paths: [],
    signal,
    async judge(merged, trial) {
      // These very files have passed, or the person has made them so.
      if (!task || merged.tree === tree) return {};
      await using ofTeam = await rebuilderFor(task, rebuilder);
      const demands = demandsOfTask(ofTeam, checkout, task);
      const { files } = await changesBetween(checkout, merged.base, merged.tree);
      return guardProtectedPaths(files, demands) ?? await ofTeam.gate.judge(merged, demands, {
        ...trial,
        of: { taskId: task.id, round: task.rounds },
        checking: (command) => listener?.trying?.(command),
      });
    },
  };
}

/** A commit stays the same while what lies below it does. Its copy keeps its author. */
async function copyOnto(
  { original, task }: Replay,
  candidate: Candidate,
  below: Tip,
): Promise<Merge> {
  const { checkout, base, message } = candidate;
  if (base === below.commit) return { merged: candidate };
  const { tree, conflicts } = await replayTree(checkout, candidate, below.tree);
  if (conflicts.length > 0) return { conflicts };
  if (tree === below.tree) {
    const wasEmpty = !task &&
      await treeOf(checkout, base) === original.tree;
    if (!wasEmpty) return {};
  }
  const { author } = original;
  const commit = await commitTree(checkout, { tree, parents: [below.commit], message, author });
  return { merged: { checkout, base: below.commit, commit, tree, message } };
}
