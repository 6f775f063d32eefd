import { flowJson, flowRunIn, type Store } from "../../base/store/mod.ts";
import { typedPath } from "../../members/teamfile/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { budgetError, type Caps } from "../../turn/budget/mod.ts";
import { commandLine } from "../../words.ts";

/** The command that goes on with a flow, for the caller's folder or with `anywhere` for any. */
export function resumeCommand(caller: Caller, folder: string, { anywhere = false } = {}): string {
  return resumeCommandOf(caller.runtime.store, folder, { cwd: anywhere ? undefined : caller.cwd });
}

/** A budget keeps counting, so one that is used up is given again. */
export function resumeCommandOf(store: Store, folder: string, place: { cwd?: string }): string {
  const run = flowRunIn(store, folder);
  const { budgetId, maxUsd, maxTurns }: Caps & { budgetId?: number } = run
    ? JSON.parse(flowJson(store, run.id).settings)
    : {};
  const isUsedUp = budgetId !== undefined && budgetError(store, [budgetId]) !== undefined;
  const caps = Object.entries(isUsedUp ? { "--budget": maxUsd, "--max-turns": maxTurns } : {})
    .flatMap(([flag, most]) => most === undefined ? [] : [flag, String(most)]);
  return commandLine("flow", "--resume", typedPath(folder, place), ...caps);
}
