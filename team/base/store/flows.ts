import type { ErrorKind } from "../../error.ts";
import type { Store } from "./store.ts";
import { RUN_COLUMNS, type RunRow } from "./runs.ts";

export interface FlowRunRow extends RunRow {
  id: number;
  /** The real path. */
  folder: string;
  task: string;
  pid: number | null;
}

export type StepState =
  | "pending"
  | "running"
  | "waiting"
  | "done"
  | "failed"
  | "skipped"
  | "interrupted";

/** An op, the planning or the synthesis, with the sums of all its turns but `turnId`. */
export interface StepRow {
  id: string;
  state: StepState;
  /** A turn that was started, and whose end isn't in this row yet. */
  turnId: number | null;
  turns: number;
  startedAt: number | null;
  endedAt: number | null;
  durationMs: number | null;
  costUsd: number | null;
  costEstimated: number;
  errorKind: ErrorKind | null;
  /** Whether its interruption was a person's wish. */
  stopped: number;
  /** Why it waits, failed or was skipped. */
  note: string | null;
  /** With worktrees, this commit holds its work. */
  gitCommit: string | null;
}

/** A step's row, by its run and id. */
export type StepKey = readonly [runId: number, id: string];

const RUNS = `SELECT id, folder, task, ${RUN_COLUMNS} FROM flow_runs`;
const STEPS = `SELECT id, state, turn_id AS turnId, turns, started_at AS startedAt,
  ended_at AS endedAt, duration_ms AS durationMs, cost_usd AS costUsd,
  cost_estimated AS costEstimated, error_kind AS errorKind, note, git_commit AS gitCommit,
  stopped FROM flow_steps`;

export function flowRunIn(store: Store, folder: string): FlowRunRow | undefined {
  return store.get(`${RUNS} WHERE folder = ?`, folder);
}

export function flowRunById(store: Store, id: number): FlowRunRow | undefined {
  return store.get(`${RUNS} WHERE id = ?`, id);
}

/** The runs that started or ended last, latest first. A resumed one has no end while it runs. */
export function recentFlowRuns(store: Store, limit: number): FlowRunRow[] {
  return store.all(`${RUNS} ORDER BY coalesce(ended_at, started_at) DESC, id DESC LIMIT ?`, limit);
}

/** Adds a run, in place of any earlier one in its folder. */
export function addFlowRun(store: Store, folder: string, task: string): number {
  const earlier = "SELECT id FROM flow_runs WHERE folder = ?";
  store.run(`DELETE FROM flow_steps WHERE run_id IN (${earlier})`, folder);
  return store.insert(
    "REPLACE INTO flow_runs (folder, task, started_at, settings_json) VALUES (?, ?, ?, '{}')",
    ...[folder, task, Date.now()],
  );
}

/** Gives a run another folder, in place of any earlier run there. */
export function moveFlowRun(store: Store, id: number, folder: string): void {
  const earlier = "SELECT id FROM flow_runs WHERE folder = ?";
  store.run(`DELETE FROM flow_steps WHERE run_id IN (${earlier})`, folder);
  store.run("UPDATE OR REPLACE flow_runs SET folder = ? WHERE id = ?", folder, id);
}

/** The runs that a process has taken and not given up. That process may have died. */
export function ownedFlowRuns(store: Store): (FlowRunRow & { owner: string })[] {
  return store.all(`${RUNS} WHERE owner IS NOT NULL ORDER BY id`);
}

/** A run's settings, and its plan as it last started, as JSON. */
export function flowJson(store: Store, id: number): { settings: string; plan: string | null } {
  const sql = "SELECT settings_json AS settings, plan_json AS plan FROM flow_runs WHERE id = ?";
  return store.get(sql, id) ?? { settings: "{}", plan: null };
}

export function saveFlowJson(
  store: Store,
  id: number,
  json: { settings?: string; plan?: string },
): void {
  store.run(
    `UPDATE flow_runs SET settings_json = coalesce(?, settings_json),
       plan_json = coalesce(?, plan_json) WHERE id = ?`,
    ...[json.settings, json.plan, id],
  );
}

export function stepsOf(store: Store, runId: number): StepRow[] {
  return store.all(`${STEPS} WHERE run_id = ?`, runId);
}

export function stepRow(store: Store, key: StepKey): StepRow | undefined {
  return store.get(`${STEPS} WHERE run_id = ? AND id = ?`, ...key);
}

export function stepReply(store: Store, key: StepKey): string | undefined {
  const sql = "SELECT reply FROM flow_steps WHERE run_id = ? AND id = ?";
  return store.get<{ reply: string | null }>(sql, ...key)?.reply ?? undefined;
}

/** Writes a step's row. Without a reply, it keeps the one that it has. */
export function saveStep(store: Store, runId: number, step: StepRow & { reply?: string }): void {
  store.run(
    `REPLACE INTO flow_steps (run_id, id, state, turn_id, turns, started_at, ended_at, duration_ms,
       cost_usd, cost_estimated, error_kind, note, git_commit, stopped, reply)
     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14,
       coalesce(?15, (SELECT reply FROM flow_steps WHERE run_id = ?1 AND id = ?2)))`,
    ...[runId, step.id, step.state, step.turnId, step.turns, step.startedAt, step.endedAt],
    ...[step.durationMs, step.costUsd, step.costEstimated, step.errorKind, step.note],
    ...[step.gitCommit, step.stopped, step.reply],
  );
}
