/** Finds a run again after its folder was moved, by a small file that went with the folder. */
import { join, relative, resolve } from "node:path";
import { LmctlError, onDisk } from "../../error.ts";
import { plainFileText, shortPath } from "../../base/platform/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import {
  flowRunById,
  flowRunIn,
  type FlowRunRow,
  moveFlowRun,
  Store,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { exists, MARK_FILE, PLAN_FILE } from "./folder.ts";
import { refuseIfRunning } from "./run.ts";
import type { FlowSettings } from "./settings.ts";

/** The run that a folder holds, as it was last known. If that was elsewhere, the store follows. */
export function findRun(caller: Caller, folder: string): FlowRunRow | undefined {
  const { store } = caller.runtime;
  const marked = markedRun(store, folder);
  // An agent can write that file, and must not move a run to a folder of its choice.
  if (!marked || marked.folder === folder || !isOperator(caller)) return flowRunIn(store, folder);
  refuseIfRunning(caller, marked.folder);
  refuseIfRunning(caller, folder);
  if (markedRun(store, marked.folder)?.id === marked.id) {
    const [copy, first] = [folder, marked.folder].map((path) => shortPath(path, caller.cwd));
    const afresh = command("flow", "WHO", "--plan", join(copy, PLAN_FILE));
    throw new LmctlError("invalid", `Cannot resume ${copy}: it is a copy of the flow in ${first}`, {
      hint: `resume that one, or start afresh with ${afresh}`,
    });
  }
  moveFlowRun(store, marked.id, folder);
  return marked;
}

/** A run's settings, once its folder has moved. The project may have moved with it. */
export function movedSettings(settings: FlowSettings, from: string, to: string): FlowSettings {
  const follow = (path: string): string => {
    const beside = resolve(to, relative(from, path));
    return !exists(path) && exists(beside) ? beside : path;
  };
  return {
    ...settings,
    firstFolder: settings.firstFolder ?? from,
    cwd: follow(settings.cwd),
    teamfile: settings.teamfile && follow(settings.teamfile),
  };
}

function markedRun(store: Store, folder: string): FlowRunRow | undefined {
  const path = join(folder, MARK_FILE);
  const text = onDisk(`read ${path}`, () => plainFileText(path));
  const [id, startedAt] = text?.split(" ").map(Number) ?? [];
  const run = Number.isSafeInteger(id) ? flowRunById(store, id) : undefined;
  // Another store gives the same ids to other runs.
  return run?.startedAt === startedAt ? run : undefined;
}
