import { isFlowTeam } from "../../team/backlog/flow/mod.ts";
import { deliverCommand, quickHealthOf, statusOf } from "../../team/observe/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { teamName } from "../../team/members/teamfile/mod.ts";
import { statusJson } from "../observe/status_json.ts";
import type { TeamView } from "./shapes.ts";

export const RECENT_MS = 30 * 24 * 60 * 60 * 1000;

/** The teams in recent use, and all that runs or waits. It runs no git, being read so often. */
export async function teamsView(caller: Caller): Promise<object> {
  const status = statusOf(caller, { since: Date.now() - RECENT_MS });
  const healths = await quickHealthOf(
    caller,
    status.teams.map(({ members }) => members.map(({ member }) => member)),
  );
  const teams = status.teams.map(({ path, members, problem = null }, i): TeamView => ({
    path,
    name: teamName(path),
    shortPath: shortPath(path, caller.cwd),
    ofFlow: isFlowTeam(caller, path),
    problem,
    members: members.map(({ member }, j) => ({
      ...healths[i][j],
      address: `${path}:${member.alias}`,
      worktree: member.line.worktree === true,
    })),
  }));
  return { ...statusJson(status), teams, deliverCommands: status.lanes.map(deliverCommand) };
}
