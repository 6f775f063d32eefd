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
  /** That of a pass. It is the same for the same command on the same files. */
  passKey?: string;
  log?: string;
  /** Whether it failed, though the same command passed on the same files. */
  isFlake?: boolean;
}

export interface Flake extends CheckResult {
  team: string;
  /** The task that was being checked, unless that was the landing branch itself. */
  task: string | null;
}

export function addCheck(store: Store, check: NewCheck): void {
  const { team, taskId, round, passKey, command, exitCode, log, output, isFlake = false } = check;
  store.transaction(() => {
    store.run(
      `INSERT INTO checks
         (team, task_id, round, pass_key, command, exit_code, log, ended_at, output, is_flake)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[team, taskId, round, passKey, command, exitCode, log],
      ...[Date.now(), output, Number(isFlake)],
    );
    if (isFlake) store.run("UPDATE tasks SET flakes = flakes + 1 WHERE id = ?", taskId);
  });
}

export function flakesSince(store: Store, since: number): Flake[] {
  return store.all(
    `SELECT checks.team, name AS task, command, exit_code AS exitCode, output
     FROM checks LEFT JOIN tasks ON tasks.id = task_id
     WHERE is_flake AND checks.ended_at >= ? ORDER BY checks.id`,
    since,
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
