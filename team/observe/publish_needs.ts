/** What publishing leaves for a person. */
import { forgeDelayOf, pullRequestsOfTeam, type Store, taskById } from "../base/store/mod.ts";
import { liveTaskRun } from "../talk/member/mod.ts";
import { teamFlag } from "../members/teamfile/mod.ts";
import { commandLine } from "../words.ts";
import { causeIn, kindOfFailure, type Need, type NeedScope } from "./need.ts";

export function publishNeeds(store: Store, team: string, scope: NeedScope): Need[] {
  const flag = teamFlag(team, scope);
  const needs = pullRequestsOfTeam(store, team).flatMap(
    ({ taskId, trouble, state: where }): Need[] => {
      if (!trouble?.needsYou) return [];
      const { name, state, taken } = taskById(store, taskId);
      if (state !== "landed" || (taken && where !== "open")) return [];
      return [{
        id: `pull request:${taskId}:${trouble.since}`,
        kind: "task",
        team,
        headline: where !== "unopened"
          ? `The pull request of ${name} is held up`
          : `Task ${name} isn't published`,
        cause: causeIn(trouble.cause),
        errorKind: null,
        since: trouble.since,
        commands: [commandLine("task", "show", name, ...flag)],
        task: name,
      }];
    },
  );
  const delay = forgeDelayOf(store, team);
  if (!delay || (delay.since < scope.since && !liveTaskRun(store, team))) return needs;
  return [...needs, {
    id: `remote:${team}:${delay.since}`,
    kind: kindOfFailure(delay.kind, "run"),
    team,
    headline: "Issues and pull requests wait",
    cause: causeIn(delay.cause),
    errorKind: delay.kind,
    since: delay.since,
    commands: [],
  }];
}
