/** The merges that `report` advises. */
import {
  landingBranches,
  pullRequestLink,
  tasksOfTeam,
  whyLeftOut,
} from "../../../base/store/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { isRevision } from "../branch/fates.ts";
import { offeredByOtherTeams } from "../branch/other_teams.ts";
import { mergesOf } from "./review_steps.ts";

/**
 * The commands that take a team's landed work, as typed in `cwd`. A branch has none while it holds
 * any team's work that the person has sent back or passed over, or if all of it has pull requests.
 */
export async function mergeCommands(caller: Caller, team: string, cwd: string): Promise<string[]> {
  const { store } = caller.runtime;
  const wanted = new Map(
    tasksOfTeam(store, team, ["landed"]).filter((task) => !whyLeftOut(store, task))
      .map(({ name, id }) => [name, id]),
  );
  const spoiled = landingBranches(store, team).filter((key) =>
    offeredByOtherTeams(store, key).some((task) =>
      !task.taken && (isRevision(task) || whyLeftOut(store, task))
    )
  );
  return (await mergesOf(caller, team, cwd)).flatMap(({ branch, tasks, command }) => {
    if (spoiled.some(({ name }) => name === branch)) return [];
    const ids = tasks.flatMap((name) => wanted.get(name) ?? []);
    return ids.length === tasks.length && ids.some((id) => !pullRequestLink(store, id))
      ? command
      : [];
  });
}
