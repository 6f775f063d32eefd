/** From what git says of a branch's tasks to what changes in their rows. */
import { commitNamed } from "../../../base/git/mod.ts";
import type { BranchRow, TaskRow } from "../../../base/store/mod.ts";
import { isActive } from "../../../talk/member/mod.ts";
import {
  holdCommit,
  isOnOffer,
  landedAgain,
  landedCommitOf,
  type Landing,
  offBranch,
  rewritten,
  type TaskChange,
} from "./fates.ts";
import { findLeftOut } from "./left_out.ts";
import { type Facts, isWhole, type Position } from "./read_branch.ts";

/** For each task as it was read, what is to change in its row as it then stands. */
export type Changes = Map<TaskRow, (row: TaskRow) => TaskChange>;

type Taken = Pick<TaskRow, "taken" | "takenIn">;
type Known = Facts & Taken & { task: TaskRow };

/** It holds each commit that the rows are going to name, and that no branch has. */
export async function changesFor(
  { checkout, name }: BranchRow,
  { tasks, facts, position: { base, tip } }: {
    tasks: readonly TaskRow[];
    facts: ReadonlyMap<number, Facts>;
    position: Position;
  },
): Promise<Changes> {
  const known = tasks.flatMap((task): Known[] => {
    const each = facts.get(task.id);
    return each ? [{ task, ...each, ...takenOf(task, each) }] : [];
  });
  const waiting = known.flatMap(({ task, onBranch, taken }) =>
    task.state === "landed" && onBranch && !taken ? task : []
  );
  const takings = known.flatMap(({ task, inBase, takenIn }) =>
    inBase && takenIn && task.takenIn === null && isOnOffer(task) ? { ...inBase, task } : []
  );
  const leftOut = await findLeftOut(checkout, { base, waiting, takings });
  const takenBack = new Set(
    known.flatMap(({ task, taken }) => task.taken && !taken ? task.id : []),
  );
  const landings = await holdWork(checkout, known, tip);
  const missing = `${name} was ${tip ? "rewound or rewritten, and no longer has it" : "deleted"}`;

  return new Map(known.map((each) => [each.task, (row) => {
    const earlier = takenBack.has(row.leftOutFor ?? 0) ? null : row.leftOutFor;
    const leftOutFor = earlier ?? leftOut.get(row.id) ?? null;
    const reason = each.isTakenBack ? "its base was rewritten, and no longer has it" : missing;
    return { leftOutFor, ...changeOf(row, each, { reason, landing: landings.get(row.id) }) };
  }]));
}

/** `reason` and `landing` are for a landed task that is nowhere to be found. */
function changeOf(
  row: TaskRow,
  { onBranch, taken, takenIn }: Known,
  { reason, landing }: { reason: string; landing?: Landing },
): TaskChange {
  const isBack = !isOnOffer(row) && !isActive(row) && (taken || onBranch);
  const change = { taken, takenIn, ...isBack ? landedAgain(row) : {} };
  if (onBranch) {
    const { id: commit, parents: [parent] } = onBranch;
    // Earlier releases kept no candidate. `holdWork` has seen to this one.
    const candidate = row.candidate ?? commit;
    return { candidate, ...change, ...rewritten({ ...row, ...change }, { commit, parent }) };
  }
  if (taken || row.state !== "landed") return change;
  const nothing = { landingCommit: null, candidate: null, branch: null };
  const left = landing ? offBranch(row, landing) : nothing;
  return { ...change, ...left, state: "dropped", reason, endedAt: Date.now() };
}

/** Once a task is taken, a part of its changes is enough for it to stay so in a rewritten base. */
function takenOf(task: TaskRow, { inBase, isTakenBack }: Facts): Taken {
  if (inBase && (task.taken || isWhole(inBase))) return { taken: 1, takenIn: inBase.commit };
  return isTakenBack ? { taken: 0, takenIn: null } : { taken: task.taken, takenIn: task.takenIn };
}

/** Gives the commits of the tasks that have just been found missing, by the tasks' ids. */
async function holdWork(
  checkout: string,
  known: readonly Known[],
  tip: string | undefined,
): Promise<Map<number, Landing>> {
  // The person may delete the branch at any time, and no candidate has what they changed there.
  const isOnlyThere = known.some(({ task, onBranch }) =>
    onBranch && (task.candidate === null || onBranch.id !== landedCommitOf(task))
  );
  if (tip && isOnlyThere) await holdCommit(checkout, tip);

  const gone = known.filter(({ task, onBranch, inBase }) =>
    isOnOffer(task) && !onBranch && inBase?.by !== "commit"
  );
  const parents = new Set(gone.map(({ task }) => task.baseCommit));
  const landings = new Map<number, Landing>();
  for (const { task, work, taken } of gone) {
    if (work === undefined || (taken && parents.has(work))) continue;
    await holdCommit(checkout, work);
    const known = work === task.landingCommit ? task.baseCommit : null;
    const parent = known ?? await commitNamed(checkout, `${work}^`);
    if (parent) landings.set(task.id, { commit: work, parent });
  }
  return landings;
}
