/** Which commits a rebuilt branch keeps, as a pure function. */
import type { Leaving } from "./branch_move.ts";

/** As much of a commit on the branch as the plan goes by. */
export interface PlannedCommit {
  id: string;
  tasks: readonly {
    id: number;
    team: string;
    name: string;
    after: readonly string[];
    isTaken: boolean;
  }[];
  /** Whether the commit that the branch is rebuilt on has its changes already. */
  isBelow: boolean;
}

/**
 * Gives the commits that leave, by their ids. `leaving` has the tasks that are to, by theirs. A
 * commit of several tasks leaves only with all of them, and one of none never does unless it is below.
 */
export function planRebuild(
  commits: readonly PlannedCommit[],
  leaving: ReadonlyMap<number, Leaving>,
): Map<string, Leaving> {
  const left = new Map<string, Leaving>();
  const lacking = new Set<string>();
  for (let size = -1; size < left.size;) {
    size = left.size;
    for (const commit of commits) {
      const why = left.has(commit.id) ? undefined : whyLeaving(commit, leaving, lacking);
      if (!why) continue;
      left.set(commit.id, why);
      if (why.state !== "dropped" && why.state !== "queued") continue;
      for (const { team, name, isTaken } of commit.tasks) {
        if (!isTaken) lacking.add(keyOf(team, name));
      }
    }
  }
  return left;
}

function whyLeaving(
  { tasks, isBelow }: PlannedCommit,
  leaving: ReadonlyMap<number, Leaving>,
  lacking: ReadonlySet<string>,
): Leaving | undefined {
  if (isBelow) return { state: "taken", reason: null };
  if (tasks.length > 0 && tasks.every(({ id }) => leaving.has(id))) return leaving.get(tasks[0].id);
  const [needed] = tasks.flatMap(({ team, after, isTaken }) =>
    isTaken ? [] : after.filter((name) => lacking.has(keyOf(team, name)))
  );
  return needed === undefined ? undefined : { state: "queued", reason: `it needs ${needed}` };
}

function keyOf(team: string, name: string): string {
  return `${team}\0${name.toLowerCase()}`;
}
