/** The tasks that a person passed over when they took others. They leave when the next run starts. */
import { commitsBetween, existingCommits } from "../../../base/git/mod.ts";
import type { TaskRow } from "../../../base/store/mod.ts";
import type { Found } from "./find_work.ts";

/** A task that has just been found in the base. */
export interface Taking extends Found {
  task: TaskRow;
}

/** Gives, for each task that had landed when the person took another, that other's id. */
export async function findLeftOut(
  checkout: string,
  { waiting, takings, base }: {
    waiting: readonly TaskRow[];
    takings: readonly Taking[];
    base: string;
  },
): Promise<Map<number, number>> {
  const leftOut = new Map<number, number>();
  if (takings.length === 0) return leftOut;
  const byBase = Map.groupBy(waiting, ({ baseAtLanding }) => baseAtLanding ?? "");
  const known = await existingCommits(checkout, [...byBase.keys()].filter(Boolean));
  for (const [then, tasks] of byBase) {
    const since = known.has(then) &&
      new Set((await commitsBetween(checkout, { from: [then], to: [base] })).map(({ id }) => id));
    const later = takings.filter(({ commit, at }) => since ? since.has(commit) : at !== undefined);
    for (const { id, endedAt } of tasks) {
      const taking = later.find((taking) => !wasMadeBefore(taking, endedAt ?? 0));
      if (taking) leftOut.set(id, taking.task.id);
    }
  }
  return leftOut;
}

/** A commit may be made elsewhere, and pulled later. A date before its task's landing is made up. */
function wasMadeBefore({ at, task }: Taking, moment: number): boolean {
  const latest = (at ?? Infinity) + 1000;
  return latest <= moment && latest > (task.endedAt ?? 0);
}
