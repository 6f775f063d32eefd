import { type ErrorKind, LmctlError } from "../../error.ts";
import { Store } from "./store.ts";

/** A team's latest `task run`. It is only running while its `owner` is alive. */
export interface TaskRunRow {
  team: string;
  /** Null once it has ended in order. */
  owner: string | null;
  pid: number;
  stopRequested: number;
  /** The flags that the next run must be given again, as a JSON list of words. */
  flagsJson: string;
  startedAt: number;
  endedAt: number | null;
  /** The fault that stopped it from starting more tasks, if one did. */
  errorKind: ErrorKind | null;
  reason: string | null;
}

const SELECT = `SELECT team, owner, pid, stop_requested AS stopRequested, flags_json AS flagsJson,
  started_at AS startedAt, ended_at AS endedAt, error_kind AS errorKind, reason FROM task_runs`;

export function taskRunOf(store: Store, team: string): TaskRunRow | undefined {
  return store.get(`${SELECT} WHERE team = ?`, team);
}

export function allTaskRuns(store: Store): TaskRunRow[] {
  return store.all(`${SELECT} ORDER BY started_at`);
}

export function beginTaskRun(
  store: Store,
  team: string,
  { owner, budgetId, flags }: { owner: string; budgetId?: number; flags: readonly string[] },
): void {
  store.run(
    `REPLACE INTO task_runs (team, owner, pid, budget_id, flags_json, started_at)
     VALUES (?, ?, ?, ?, ?, ?)`,
    ...[team, owner, Deno.pid, budgetId, JSON.stringify(flags), Date.now()],
  );
}

export function endTaskRun(store: Store, team: string, fault?: LmctlError): void {
  store.run(
    "UPDATE task_runs SET owner = NULL, ended_at = ?, error_kind = ?, reason = ? WHERE team = ?",
    ...[Date.now(), fault?.kind, fault?.explanation, team],
  );
}

export function requestTaskRunStop(store: Store, team: string): void {
  store.run("UPDATE task_runs SET stop_requested = 1 WHERE team = ?", team);
}
