import { Store } from "./store.ts";
import { RUN_COLUMNS, type RunRow } from "./runs.ts";

/** A team's latest `task run`. */
export interface TaskRunRow extends RunRow {
  team: string;
  pid: number;
  /** Its `RunFlags`, and the list of the tasks that it was limited to, if any. */
  flagsJson: string;
  idsJson: string;
  budgetId: number | null;
  /** It is set until the run has ended with no stop or fault. */
  cutOff: number;
}

/** The flags that the next run keeps, by name, each with its value as it is typed. */
export type RunFlags = Record<string, string | null>;

const SELECT = `SELECT team, flags_json AS flagsJson, ids_json AS idsJson, budget_id AS budgetId,
  cut_off AS cutOff, ${RUN_COLUMNS} FROM task_runs`;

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
  { budgetId, flags, ids }: { budgetId?: number; flags: RunFlags; ids: readonly string[] },
): void {
  store.run(
    `REPLACE INTO task_runs (team, pid, budget_id, flags_json, ids_json, started_at)
     VALUES (?, ?, ?, ?, ?, ?)`,
    ...[team, Deno.pid, budgetId, JSON.stringify(flags), JSON.stringify(ids), Date.now()],
  );
}

export function flagsOfRun({ flagsJson }: TaskRunRow): RunFlags {
  return JSON.parse(flagsJson);
}

export function saveRunFlags(store: Store, team: string, flags: RunFlags): void {
  store.run("UPDATE task_runs SET flags_json = ? WHERE team = ?", JSON.stringify(flags), team);
}

export function markRunWhole(store: Store, team: string): void {
  store.run("UPDATE task_runs SET cut_off = 0 WHERE team = ?", team);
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
