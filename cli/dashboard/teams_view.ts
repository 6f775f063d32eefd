import { basename, dirname } from "node:path";
import { TEAM_FILE } from "../../team/flow/mod.ts";
import { memberHealth, statusOf } from "../../team/observe/mod.ts";
import { shortPath } from "../../team/platform/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { flowRunIn } from "../../team/store/mod.ts";
import { teamName } from "../../team/teamfile/mod.ts";
import { statusJson } from "../observe/status_json.ts";
import type { TeamView } from "./shapes.ts";

const RECENT_MS = 30 * 24 * 60 * 60 * 1000;

/** The teams in recent use, and all that runs or waits. It runs no git, being read so often. */
export async function teamsView({ runtime: { store }, cwd }: Caller): Promise<object> {
  const scene = statusOf(store, { since: Date.now() - RECENT_MS });
  const status = statusJson(store, scene);
  const teams = scene.teams.map(async ({ path, members, problem = null }): Promise<TeamView> => ({
    path,
    name: teamName(path),
    shortPath: shortPath(path, cwd),
    ofFlow: basename(path) === TEAM_FILE && flowRunIn(store, dirname(path)) !== undefined,
    problem,
    members: await Promise.all(members.map(async ({ member }) => ({
      ...await memberHealth(store, member, { scene }),
      address: `${path}:${member.alias}`,
    }))),
  }));
  return { ...status, teams: await Promise.all(teams) };
}
