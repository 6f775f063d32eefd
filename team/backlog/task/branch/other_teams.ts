/** With `--into`, teams can share a branch. Then a rebuild checks the other teams' commits too. */
import { isGone } from "../../../base/platform/mod.ts";
import {
  type BranchKey,
  landingBranches,
  type Store,
  type TaskRow,
  tasksOfTeam,
} from "../../../base/store/mod.ts";
import { isOnOffer, landsOn } from "./fates.ts";
import { type BranchCommit, ownCommits } from "./read_branch.ts";

/** The other teams' tasks, by their commits' ids. What the base has is for their own runs to note. */
export function tasksOfOtherTeams(
  store: Store,
  key: BranchKey,
  commits: readonly BranchCommit[],
): Map<string | undefined, TaskRow[]> {
  const commitOf = ownCommits(commits.filter(({ isInBase }) => !isInBase));
  return Map.groupBy(offeredByOtherTeams(store, key), (task) => commitOf(task)?.id);
}

/** The other teams' tasks that had a commit on a team's branch when lmctl last looked. */
export function offeredByOtherTeams(store: Store, key: BranchKey): TaskRow[] {
  return landingBranches(store)
    .filter(({ checkout, name }) => checkout === key.checkout && name === key.name)
    // A team whose file is gone has no check any more, so its commits are the person's.
    .filter(({ team }) => team !== key.team && !isGone(team))
    .flatMap(({ team }) => tasksOfTeam(store, team))
    .filter((task) => landsOn(task, key) && isOnOffer(task));
}
