/** Who runs a plan. New agents get lines in a teamfile of the run's own, and so are members too. */
import { basename, join } from "node:path";
import { formatMember } from "../../../grammar/edit.ts";
import { aliasKey, type Member } from "../../../grammar/teamfile.ts";
import { confirmGrants, findSetups, noteUse } from "../../members/access/mod.ts";
import { LmctlError, reasonOf } from "../../error.ts";
import { realPath, replaceFile } from "../../base/platform/mod.ts";
import { type Store, worktreeAround } from "../../base/store/mod.ts";
import { lowerAccess } from "../../base/policy/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import {
  lintText,
  loadTeam,
  readTeamfile,
  type Team,
  teamName,
} from "../../members/teamfile/mod.ts";
import { excerpt } from "../../words.ts";
import { ensureWorktree } from "../../members/worktree/mod.ts";
import { refName } from "../../workspace/mod.ts";
import { exists, makeFolder, TEAM_FILE } from "./folder.ts";
import { readModelChoice } from "./model_choice.ts";
import type { Agent, Plan } from "./plan.ts";
import type { FlowRun } from "./run.ts";
import type { FlowSettings } from "./settings.ts";

type Line = Record<string, string | undefined> & { alias: string; provider: string };

/** No agent's id can begin with `_`. */
const ORCHESTRATOR = "_orchestrator";
const HEADER =
  "# The sessions of this flow. lmctl writes this file anew at each resume: edit plan.json.";

/** Why a plan can't run under some settings. */
export async function agentProblems(
  caller: Caller,
  settings: FlowSettings,
  { agents, ops }: Omit<Plan, "task">,
): Promise<string[]> {
  const { access, maxOps, teamfile } = settings;
  const problems = agents.filter((a) => a.access && lowerAccess(a.access, access) !== a.access)
    .map((a) => `agent "${a.id}": access "${a.access}" exceeds --access ${access}`);
  if (maxOps && ops.length > maxOps) {
    problems.push(`the plan has ${ops.length} ops, but --max-ops is ${maxOps}`);
  }
  if (teamfile) {
    const team = loadTeam(caller.runtime.store, teamfile);
    return [...problems, ...agents.flatMap((agent) => memberProblems(team, agent, settings))];
  }
  const lines = await linesFor(settings, agents);
  const bare = lines.filter(({ provider }) => !provider).map(({ alias }) => alias);
  if (bare.length === 0) return [...problems, ...await lineProblems(settings, lines)];
  return [...problems, `no model is given for ${bare.join(", ")}: name one, as in flow WHO --plan`];
}

/** Refuses a WHO or `--workers` that no agent could run on. */
export async function checkModels(settings: FlowSettings): Promise<void> {
  const workers = settings.workers.map((model, i) => ({ id: `worker-${i + 1}`, model }));
  const [problem] = await lineProblems(settings, await linesFor(settings, workers));
  if (!problem) return;
  throw new LmctlError("invalid", problem.replace(`${ORCHESTRATOR}: `, ""), {
    hint: "WHO is a provider, provider/model or a teamfile, and --workers lists the first two",
  });
}

/** The team that runs these agents. Its Lead is the orchestrator. Sessions are kept. */
export async function teamForAgents(run: FlowRun, agents: readonly Agent[]): Promise<Team> {
  const { caller, settings, store } = run;
  if (settings.teamfile) {
    const team = loadTeam(store, settings.teamfile);
    if (team.members.length === 0) throw new LmctlError("invalid", `${team.path} has no members`);
    noteUse(caller, team);
    return team;
  }
  const path = join(makeFolder(run.folder), TEAM_FILE);
  const before = exists(path) ? readTeamfile(path).members : [];
  const lines = (await linesFor(settings, agents)).map((line) => withSession(line, before));
  for (const line of settings.worktrees ? lines : []) {
    if (line.alias === ORCHESTRATOR) continue;
    const team = join(settings.firstFolder ?? run.folder, TEAM_FILE);
    const dir = earlierFolder(store, line.alias, before) ?? settings.cwd;
    const sessiondir = await ensureWorktree(caller, { team, alias: line.alias, dir });
    Object.assign(line, { sessiondir, worktree: "yes" });
  }
  replaceFile(path, textOf(lines), 0o644);
  const team = loadTeam(store, path);
  if (!isOperator(caller)) return team;
  confirmGrants(store, team);
  // The notice is left out: it tells how to change a teamfile, and this one is lmctl's own.
  findSetups(caller.runtime, team);
  return team;
}

function linesFor(settings: FlowSettings, agents: readonly Agent[]): Promise<Line[]> {
  const { workers, effort, access, cwd } = settings;
  const models = workers.length > 0 ? workers : [settings.model ?? ""];
  const lead = settings.model ?? workers[0] ?? agents[0]?.model ?? "";
  let turn = 0;
  const line = async ({ id, model: named, role, access: own }: Agent): Promise<Line> => {
    const choice = await readModelChoice(named ?? models[turn++ % models.length]);
    return {
      alias: id,
      provider: choice.provider,
      model: choice.model,
      effort: effort ?? choice.effort,
      // Lint warns of a default access that a provider can't enforce, as it does in any teamfile.
      access: (own ?? access) === "edit" ? undefined : own ?? access,
      role: role && excerpt(role.toWellFormed().replace(/[\s\p{Cc}"]+/gu, " ").trim(), 200),
      sessiondir: cwd,
    };
  };
  return Promise.all([...lead ? [{ id: ORCHESTRATOR, model: lead }] : [], ...agents].map(line));
}

/** Takes only the session from the file as it was: an agent may have changed the rest. */
function withSession(line: Line, before: readonly Member[]): Line {
  const old = before.find(({ alias, provider }) =>
    aliasKey(alias) === aliasKey(line.alias) && provider === line.provider
  );
  return { ...line, sessionid: old?.sessionId };
}

/** An earlier release didn't record whose a worktree is, so only the agent's line leads to it. */
function earlierFolder(store: Store, alias: string, before: readonly Member[]): string | undefined {
  const line = before.find((old) => aliasKey(old.alias) === aliasKey(alias));
  const dir = realPath(line?.sessionDir ?? "/");
  const worktree = worktreeAround(store, dir);
  const start = `${teamName(TEAM_FILE)}-${refName(alias)}-`;
  return worktree && !worktree.owner && basename(worktree.path).startsWith(start) ? dir : undefined;
}

function textOf(lines: readonly Line[]): string {
  return `${[HEADER, ...lines.map(formatMember)].join("\n")}\n`;
}

async function lineProblems(settings: FlowSettings, lines: readonly Line[]): Promise<string[]> {
  if (lines.length === 0) return [];
  let text: string;
  try {
    text = textOf(lines);
  } catch (thrown) {
    return [reasonOf(thrown)];
  }
  const { diagnostics } = await lintText(join(settings.cwd, TEAM_FILE), text);
  return diagnostics.filter(({ severity }) => severity === "error")
    .map(({ message, label, help }) => [message, label ?? help].filter(Boolean).join("; "));
}

function memberProblems(team: Team, agent: Agent, settings: FlowSettings): string[] {
  const member = team.members.find(({ alias }) => aliasKey(alias) === aliasKey(agent.id));
  const at = `agent "${agent.id}"`;
  if (!member) {
    const aliases = team.members.map(({ alias }) => alias).join(", ");
    return [`${at} is no member of the teamfile, whose members are ${aliases}`];
  }
  if (!member.line.provider) return [`${at} has no provider of its own in the teamfile`];
  if (!settings.worktrees || member.line.worktree) return [];
  return [`${at} has no worktree; --worktrees with a teamfile needs worktree=yes on its line`];
}
