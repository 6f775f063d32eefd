/** What the runs of flows and of tasks have in common: who owns one, a request to stop, and its end. */
import type { ErrorKind, LmctlError } from "../../error.ts";
import type { Store } from "./store.ts";

export interface RunRow {
  /** It is only running while this process is alive. Null once it has ended in order. */
  owner: string | null;
  startedAt: number;
  /** Null while it runs, and if it was killed. */
  endedAt: number | null;
  /** What ended it outside any step or task, if anything did. */
  errorKind: ErrorKind | null;
  reason: string | null;
  /** Whether its interruption was a person's wish. */
  stopped: number;
}

/** A run's row: a flow's by its id, or the one that a team has for its tasks. */
export type RunKey = { flow: number } | { team: string };

export const RUN_COLUMNS = `owner, pid, started_at AS startedAt, ended_at AS endedAt,
  error_kind AS errorKind, reason, stopped`;

export function beginRun(store: Store, key: RunKey, owner: string): void {
  const { table, where, value } = rowOf(key);
  store.run(
    `UPDATE ${table} SET owner = ?, pid = ?, stop_requested = 0, ended_at = NULL, error_kind = NULL,
       reason = NULL, stopped = 0 WHERE ${where}`,
    ...[owner, Deno.pid, value],
  );
}

export function endRun(store: Store, key: RunKey, failure?: LmctlError): void {
  const { table, where, value } = rowOf(key);
  store.run(
    `UPDATE ${table} SET owner = NULL, stop_requested = 0, ended_at = ?, error_kind = ?, reason = ?,
       stopped = ? WHERE ${where}`,
    ...[Date.now(), failure?.kind, failure?.explanation, failure?.stopped ?? false, value],
  );
}

/** Asks every run to stop. One that has died forgets the request when it is taken up again. */
export function requestStopOfRuns(store: Store): void {
  for (const table of ["flow_runs", "task_runs"]) {
    store.run(`UPDATE ${table} SET stop_requested = 1 WHERE owner IS NOT NULL`);
  }
}

export function requestStopOfRun(store: Store, key: RunKey): void {
  const { table, where, value } = rowOf(key);
  store.run(`UPDATE ${table} SET stop_requested = 1 WHERE ${where} AND owner IS NOT NULL`, value);
}

export function isRunToStop(store: Store, key: RunKey): boolean {
  const { table, where, value } = rowOf(key);
  return store.get(`SELECT 1 FROM ${table} WHERE ${where} AND stop_requested`, value) !== undefined;
}

function rowOf(key: RunKey): { table: string; where: string; value: number | string } {
  return "flow" in key
    ? { table: "flow_runs", where: "id = ?", value: key.flow }
    : { table: "task_runs", where: "team = ?", value: key.team };
}
