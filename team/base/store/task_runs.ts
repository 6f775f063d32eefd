import { Store } from "./store.ts";
import { RUN_COLUMNS, type RunRow } from "./runs.ts";

/** A team's latest `task run`. */
export interface TaskRunRow extends RunRow {
  team: string;
  pid: number;
  /** The flags that the next run must be given again, as a JSON list of words. */
  flagsJson: string;
}

const SELECT = `SELECT team, flags_json AS flagsJson, ${RUN_COLUMNS} FROM task_runs`;

export function taskRunOf(store: Store, team: string): TaskRunRow | undefined {
  return store.get(`${SELECT} WHERE team = ?`, team);
}

export function allTaskRuns(store: Store): TaskRunRow[] {
  return store.all(`${SELECT} ORDER BY started_at`);
}

/** Adds a run, in place of the team's earlier one. */
export function addTaskRun(
  store: Store,
  team: string,
  { budgetId, flags }: { budgetId?: number; flags: readonly string[] },
): void {
  store.run(
    "REPLACE INTO task_runs (team, pid, budget_id, flags_json, started_at) VALUES (?, ?, ?, ?, ?)",
    ...[team, Deno.pid, budgetId, JSON.stringify(flags), Date.now()],
  );
}
