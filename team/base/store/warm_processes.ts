import type { Store } from "./store.ts";

/** A provider's program that an lmctl keeps running between a session's turns. */
export interface WarmProcessRow {
  mark: string;
  memberId: number;
  provider: string;
  sessionId: string;
  owner: string;
  /** It is null for a provider that runs inside lmctl. */
  pid: number | null;
  startedAt: number | null;
  /** One that is exiting after its turn is left to do so by itself until this moment. */
  exitBy: number | null;
}

export function addWarmProcess(store: Store, row: WarmProcessRow): void {
  store.run(
    `INSERT INTO warm_processes (mark, member_id, provider, session_id, owner, pid, started_at,
       exit_by) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[row.mark, row.memberId, row.provider, row.sessionId, row.owner, row.pid, row.startedAt],
    row.exitBy,
  );
}

/** Every warm process, those of dead owners included. */
export function warmProcesses(store: Store): WarmProcessRow[] {
  return store.all(
    `SELECT mark, member_id AS memberId, provider, session_id AS sessionId, owner, pid,
       started_at AS startedAt, exit_by AS exitBy FROM warm_processes`,
  );
}

/** Gives false if another lmctl has ended the process and removed its row. */
export function removeWarmProcess(store: Store, mark: string): boolean {
  return store.run("DELETE FROM warm_processes WHERE mark = ?", mark) > 0;
}
