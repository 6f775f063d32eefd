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

/** Each task's place in its queue, from 1, by its name. It counts only while the run lives. */
export function queuePlaces(store: Store, team: string): Map<string, number> {
  const sql = "SELECT queue_json AS json FROM task_runs WHERE team = ?";
  return new Map(Object.entries(JSON.parse(store.get<{ json: string }>(sql, team)?.json ?? "{}")));
}

export function saveQueuePlaces(store: Store, team: string, places: Map<string, number>): void {
  const json = JSON.stringify(Object.fromEntries(places));
  store.run("UPDATE task_runs SET queue_json = ? WHERE team = ?", json, team);
}

export * from "./task_lists.ts";
