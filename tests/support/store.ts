/** What tests do with a sandbox's store while lmctl runs. */
import { DatabaseSync } from "node:sqlite";
import { isSuspended } from "../../team/base/platform/processes.ts";
import { type Sandbox, until } from "./sandbox.ts";

export function openStore(box: Sandbox) {
  return new DatabaseSync(`${box.lmctlHome}/teams.db`, { timeout: 30_000 });
}

/** Waits until lmctl has read a running turn's first usage. By then `mock` is at its first wait. */
export async function usageIsRecorded(box: Sandbox) {
  using db = openStore(box);
  const turn = db.prepare("SELECT 1 FROM turns WHERE state = 'running' AND cost_usd IS NOT NULL");
  await until("the provider's usage is recorded", () => turn.get());
}

/** Suspends an lmctl outside any write. One that was frozen in a write would keep the store locked. */
export async function freeze(box: Sandbox, pid: number) {
  using db = openStore(box);
  db.exec("BEGIN IMMEDIATE");
  Deno.kill(pid, "SIGSTOP");
  await until(`${pid} is suspended`, () => isSuspended(pid));
  db.exec("ROLLBACK");
}
