import { resolve } from "node:path";
import { ACCESS_LEVELS } from "../../grammar/keys.ts";
import { ifExists, LmctlError, onDisk } from "../../team/error.ts";
import { accessFor, type FlowLimits, type FlowSettings } from "../../team/backlog/flow/mod.ts";
import { splitNames } from "../../team/talk/inbox/mod.ts";
import { expandHome, realPath } from "../../team/base/platform/mod.ts";
import { providerNames } from "../../team/programs/process/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { findTeamfile } from "../../team/members/teamfile/mod.ts";
import { askedChecks } from "../../team/work/mod.ts";
import type { Arguments } from "../arguments.ts";
import { CHECK_FLAGS, checksIn } from "../turns/check_flags.ts";
import { CAP_FLAGS, capsIn, TIME_FLAGS, timeLimitsIn } from "../turns/limits.ts";
import { OPERATOR_FLAGS } from "../turns/operator_flags.ts";

export const FLOW_FLAGS = {
  "save": { value: "DIR", help: "Where the run lives. Default: a new folder under LMCTL_HOME" },
  "plan": { value: "FILE", help: "Run this plan, with no planner" },
  "dry-run": { help: "Plan, save and draw, but run nothing" },
  "resume": { value: "DIR", help: "Go on with a run. A finished op never runs again" },
  "workers": { value: "M1,M2", help: "The models that new agents get in turn" },
  "effort": { value: "LEVEL", help: "The reasoning effort of new agents" },
  "cwd": { value: "DIR", help: "Where new agents run. Default: here" },
  "worktrees": { help: "Give each agent a git worktree, and each op the work before it" },
  "team-attach": { value: "NAME", help: "Use this inbox, creating it if need be" },
  "team-mode": { value: "NAME", optional: /^[^\s/]+$/, help: "Use a new inbox" },
  "with-synthesis": { help: "Have the orchestrator sum up, into synthesis.md" },
  "access": { value: "LEVEL", help: "The most that an agent may do: read, edit (default) or full" },
  "yolo": { help: "The same as --access full" },
  "max-concurrent": { value: "N", help: "Run no more ops at once" },
  "max-ops": { value: "N", help: "Refuse a plan with more ops" },
  "retries": { value: "N", help: "Try a failed op so many more times (default 0)" },
  ...CHECK_FLAGS,
  ...TIME_FLAGS,
  ...CAP_FLAGS,
  ...OPERATOR_FLAGS,
  "detach": { help: "Print the run's folder and return" },
  "json": { help: "Print one JSON event a line" },
  "output": { value: "FORMAT", help: "text, or json for the same as --json" },
};

export type FlowArguments = Arguments<keyof typeof FLOW_FLAGS>;

/** The flags that only make sense for a new run. */
export const SET_AT_START = [
  "save",
  "plan",
  "workers",
  "effort",
  "cwd",
  "worktrees",
  "team-attach",
  "team-mode",
] as const;

export function limitsIn(args: FlowArguments, caller: Caller, teamfile?: string): FlowLimits {
  return {
    checks: askedChecks(caller, teamfile, checksIn(args)),
    ...timeLimitsIn(args),
    ...capsIn(args),
    access: args.choice("access", ACCESS_LEVELS) ?? (args.has("yolo") ? "full" : undefined),
    maxConcurrent: args.count("max-concurrent", 0),
    maxOps: args.count("max-ops", 0),
    retries: args.count("retries", 0),
    synthesis: args.has("with-synthesis") || undefined,
  };
}

export function settingsIn(args: FlowArguments, caller: Caller): FlowSettings {
  const [who] = args.positionals;
  const teamfile = who && isTeamfile(caller, who) ? findTeamfile(caller, who) : undefined;
  const needless = (["workers", "effort", "cwd"] as const).find((name) => args.has(name));
  if (teamfile && needless) {
    throw new LmctlError("usage", `--${needless} is for new agents, not a teamfile's members`);
  }
  if (args.has("team-attach") && args.has("team-mode")) {
    throw new LmctlError("usage", "Give --team-attach or --team-mode, not both");
  }
  const cwd = realPath(pathIn(caller, args.text("cwd") ?? "."));
  if (!stat(cwd)?.isDirectory) throw new LmctlError("invalid", `--cwd ${cwd} is not a folder`);
  const fresh = args.has("team-mode");
  const name = fresh ? args.text("team-mode") ?? "flow" : args.text("team-attach");
  const limits = limitsIn(args, caller, teamfile);
  return {
    ...limits,
    access: accessFor(caller, { access: limits.access, cwd, teamfile }),
    cwd,
    teamfile,
    model: teamfile ? undefined : who,
    workers: splitNames(args.text("workers") ?? ""),
    effort: args.text("effort"),
    worktrees: args.has("worktrees"),
    inbox: name === undefined ? undefined : { name, fresh },
  };
}

export function pathIn({ cwd }: Caller, typed: string): string {
  return resolve(cwd, expandHome(typed));
}

function isTeamfile(caller: Caller, who: string): boolean {
  if (/\.lmctl$/i.test(who)) return true;
  if (providerNames().includes(who.split("/")[0].toLowerCase())) return false;
  return who.length < 250 && stat(pathIn(caller, who))?.isFile === true;
}

function stat(path: string): Deno.FileInfo | undefined {
  return onDisk(`read ${path}`, () => ifExists(() => Deno.statSync(path)));
}
