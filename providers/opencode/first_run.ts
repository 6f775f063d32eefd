import { join } from "node:path";
import { ask } from "../adapter/ask.ts";
import type { Cli } from "./dialect.ts";
import { databases } from "./store.ts";

const POLL_MS = 50;

/** Has the database made by one process: opencode 1.19.5 fails when two make it at once. */
export async function ensureDatabase(cli: Cli): Promise<void> {
  const { dialect: { makeDatabase: args }, host } = cli;
  if (!args) return;
  // The file is there before its tables are, so even the look for it needs the lock.
  using lock = Deno.openSync(join(host.stateDir(), "first-run.lock"), {
    create: true,
    write: true,
  });
  while (!lock.tryLockSync(true)) {
    host.signal.throwIfAborted();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  // If this fails, so does the turn, which then tells why.
  if (databases(cli).length === 0) await ask(host, { args });
}
