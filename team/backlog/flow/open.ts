/** Starting a run and taking one up again, within what the caller may do. */
import { join } from "node:path";
import type { Access } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import { newId } from "../../talk/inbox/mod.ts";
import { homeFolder, isWithin, realPath, shortPath } from "../../base/platform/mod.ts";
import { lowerAccess } from "../../base/policy/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { addFlowRun, flowJson } from "../../base/store/mod.ts";
import { localDay } from "../../time.ts";
import { command } from "../../words.ts";
import {
  exists,
  makeFolder,
  PLAN_FILE,
  realFolder,
  saveFile,
  setAside,
  SYNTHESIS_FILE,
  TEAM_FILE,
} from "./folder.ts";
import { findRun, movedSettings } from "./moved_run.ts";
import { resumedChecks } from "./op_checks.ts";
import type { Plan } from "./plan.ts";
import { FlowRun, refuseIfRunning } from "./run.ts";
import type { FlowLimits, FlowSettings } from "./settings.ts";
import { flowState } from "./state.ts";

export interface NewRun {
  task: string;
  plan?: Plan;
  settings: FlowSettings;
  /** By default it is a new folder under `LMCTL_HOME`. */
  folder?: string;
  /** The real path of the plan that it was given. */
  planFile?: string;
}

export function startRun(caller: Caller, request: NewRun): FlowRun {
  const { store } = caller.runtime;
  const { settings, planFile } = request;
  const folder = request.folder === undefined
    ? join(realPath(homeFolder("flows")), `${localDay(Date.now())}-${newId().slice(0, 6)}`)
    : realFolder(request.folder);
  if (request.folder !== undefined) refuseUnwritable(caller, folder);
  if (settings.worktrees && accessOf(caller) !== "full") {
    throw new LmctlError("access_denied", "--worktrees from a turn needs access=full");
  }
  return store.transaction(() => {
    refuseIfRunning(caller, folder);
    refuseIfUnfinished(caller, folder);
    makeFolder(folder);
    for (const path of [PLAN_FILE, TEAM_FILE, SYNTHESIS_FILE].map((name) => join(folder, name))) {
      if (path !== planFile && path !== settings.teamfile) setAside(folder, path);
    }
    // A run that was killed before it had its plan would be resumed by asking for another.
    const path = join(folder, PLAN_FILE);
    if (request.plan && !exists(path)) {
      saveFile(folder, path, JSON.stringify(request.plan, null, 2));
    }
    addFlowRun(store, folder, request.task);
    return new FlowRun(caller, folder, { ...settings, startedBy: caller.turn?.member.id });
  });
}

/** Limits that aren't given stay as they were. A new cap counts from zero. */
export function resumeRun(caller: Caller, path: string, limits: FlowLimits): FlowRun {
  const { store } = caller.runtime;
  const folder = realPath(path);
  return store.transaction(() => {
    const row = findRun(caller, folder);
    if (!row) {
      const shown = shortPath(folder, caller.cwd);
      throw new LmctlError("invalid", `There is no flow to resume in ${shown}`, {
        hint: `${command("flow", "WHO", "--plan", join(shown, PLAN_FILE))} starts a plan afresh`,
      });
    }
    const given = Object.entries(limits).filter(([, value]) => value !== undefined);
    const stored: FlowSettings = JSON.parse(
      flowJson(store, row.id).settings,
      // A time limit that was lifted is Infinity, which JSON wrote as null.
      (_key, value) => value ?? Infinity,
    );
    const before = row.folder === folder ? stored : movedSettings(stored, row.folder, folder);
    const settings = { ...before, ...Object.fromEntries(given) };
    settings.checks = resumedChecks(before.checks, limits.checks);
    if (accessOf(caller) !== "full" && before.startedBy !== caller.turn?.member.id) {
      throw new LmctlError("access_denied", "A member can resume only the flows that it started");
    }
    settings.access = accessFor(caller, { ...before, access: limits.access ?? before.access });
    if ((limits.maxUsd ?? limits.maxTurns) !== undefined) settings.budgetId = undefined;
    return new FlowRun(caller, folder, settings);
  });
}

/** The most that a run's agents may do. A member can't pass on more than it has in their folder. */
export function accessFor(
  caller: Caller,
  { access: asked, cwd, teamfile }: Pick<FlowSettings, "cwd" | "teamfile"> & { access?: Access },
): Access {
  const own = teamfile || mayWrite(caller, cwd) ? accessOf(caller) : "read";
  const access = lowerAccess(asked ?? "edit", own);
  if (asked === undefined || asked === access) return access;
  throw new LmctlError("access_denied", `--access ${asked} is more than your ${own} in ${cwd}`);
}

function mayWrite({ turn }: Caller, folder: string): boolean {
  if (turn?.grant.access !== "edit") return turn?.grant.access !== "read";
  return [turn.grant.dir, turn.grant.memory].some((dir) => dir && isWithin(folder, dir));
}

function accessOf(caller: Caller): Access {
  return caller.turn?.grant.access ?? "full";
}

function refuseUnwritable(caller: Caller, folder: string): void {
  if (mayWrite(caller, folder)) return;
  throw new LmctlError("access_denied", `--save would write ${folder}, which you may not`, {
    hint: "leave --save out, and the run gets a folder of its own",
  });
}

/** Running the same command again after a failure would pay for the finished ops twice. */
function refuseIfUnfinished(caller: Caller, folder: string): void {
  const ops = flowState(caller.runtime.store, folder)?.ops ?? [];
  const done = ops.filter(({ state }) => state === "done").length;
  if (done === 0 || done === ops.length || !exists(join(folder, PLAN_FILE))) return;
  const shown = shortPath(folder, caller.cwd);
  throw new LmctlError("invalid", `${shown} holds a flow with ${done} of ${ops.length} ops done`, {
    hint: `finish it with ${command("flow", "--resume", shown)}, or choose another folder`,
  });
}
