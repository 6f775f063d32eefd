/** The checks that the gate has run for a team's tasks. */
import type { CheckResult } from "./rounds.ts";
import type { Store } from "./store.ts";

export interface CheckRow extends CheckResult {
  /** The file with its whole output. */
  log: string | null;
}

export interface NewCheck extends CheckResult {
  team: string;
  /** The check of a run's starting commit has neither. */
  taskId?: number;
  round?: number;
  /** It is the same for the same command on the same files. */
  key: string;
  log?: string;
}

export function addCheck(store: Store, check: NewCheck): void {
  const { team, taskId, round, key, command, exitCode, log, output } = check;
  store.run(
    `INSERT INTO checks (team, task_id, round, pass_key, command, exit_code, log, ended_at, output)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[team, taskId, round, exitCode === 0 ? key : null, command, exitCode, log],
    ...[Date.now(), output],
  );
}

export function rememberedPass(store: Store, team: string, key: string): CheckResult | undefined {
  const sql = "SELECT command, exit_code AS exitCode, output FROM checks";
  return store.get(`${sql} WHERE team = ? AND pass_key = ? LIMIT 1`, team, key);
}

export function forgetPasses(store: Store, team: string): void {
  store.run("UPDATE checks SET pass_key = NULL WHERE team = ? AND pass_key IS NOT NULL", team);
}

/** The checks of the last round of a task that had any, oldest first. */
export function lastChecksOfTask(store: Store, taskId: number): CheckRow[] {
  return store.all(
    `SELECT command, exit_code AS exitCode, output, log FROM checks WHERE task_id = ?1
       AND round = (SELECT max(round) FROM checks WHERE task_id = ?1) ORDER BY id`,
    taskId,
  );
}

/** The logs of the checks that are still on record. */
export function recordedLogs(store: Store): Set<string> {
  const rows = store.all<{ log: string }>("SELECT log FROM checks WHERE log IS NOT NULL");
  return new Set(rows.map(({ log }) => log));
}
