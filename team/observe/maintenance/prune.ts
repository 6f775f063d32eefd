import { join } from "node:path";
import { removeOldCandidates } from "../../backlog/task/mod.ts";
import { removeDeadCheckouts } from "../../gate/runner/mod.ts";
import { removeUnusedAttachments } from "../../talk/mail/mod.ts";
import { ifExists, onDisk } from "../../error.ts";
import { FileLock, isAlive, removeOwnerFiles } from "../../base/locks/mod.ts";
import { homePath, mayExist, removePath } from "../../base/platform/mod.ts";
import { providerNames } from "../../programs/process/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  foldLog,
  inBatches,
  type OldRows,
  oldRows,
  recordedLogs,
  releasePages,
  removeDailySpend,
  removeRows,
  removeUncheckedWork,
  runningTurns,
  type Store,
  storeBytes,
} from "../../base/store/mod.ts";
import { pruneSandbox } from "./prune_sandbox.ts";

/** How much was removed, or would be. Only a real run knows `freedBytes`. */
export interface Pruned {
  turns: number;
  messages: number;
  inboxMessages: number;
  flows: number;
  /** Budgets, replaced sessions, checks, candidates, caches, and what dead processes and unused locks left behind. */
  leftovers: number;
  freedBytes: number | null;
}

const ROWS_A_STEP = 50;
const PAGES_A_STEP = 250;
/** A process makes its folder before it locks it, and a probe in between would fail its lock. */
const YOUNG_FOLDER_MS = 60_000;

/** Removes the history from before a moment that nothing depends on. It can be cut off anywhere. */
export async function prune(
  caller: Caller,
  { before, dryRun }: { before: number; dryRun: boolean },
): Promise<Pruned> {
  const { runtime: { store }, signal } = caller;
  const bytes = storeBytes(store);
  const rows = oldRows(store, before, { exists: mayExist, isAlive });
  const remove = async (kind: keyof OldRows): Promise<number> =>
    dryRun
      ? rows[kind].length
      : await inBatches({ store, signal }, rowSteps(store, kind, rows[kind]));
  const flows = await remove("flows");
  const messages = await remove("messages");
  const turns = await remove("turns");
  const inboxMessages = await remove("inboxMessages");
  const folders = deadFolders(store, before);
  const locks = await inBatches({ store, signal }, lockSteps(before, dryRun));
  const leftovers = await remove("budgets") + await remove("sideSessions") +
    await remove("sessions") + await remove("waits") + await remove("checks") +
    await removeOldCandidates(store, { before, dryRun }) + folders.length + locks +
    pruneSandbox(store, { before, dryRun });
  const counts = { turns, messages, inboxMessages, flows, leftovers };
  if (dryRun) return { ...counts, freedBytes: null };

  onDisk(`clear ${homePath("live")}`, () => folders.forEach(removeOwnerFiles));
  await removeDeadCheckouts();
  removeOldLogs(store, before);
  removeUnusedAttachments(store);
  removeDailySpend(store, before);
  removeUncheckedWork(store, before);
  await inBatches({ store, signal }, pageSteps(store));
  foldLog(store);
  return { ...counts, freedBytes: Math.max(0, bytes - storeBytes(store)) };
}

function* rowSteps(store: Store, kind: keyof OldRows, ids: number[]): Generator<number> {
  for (let start = 0; start < ids.length; start += ROWS_A_STEP) {
    yield removeRows(store, kind, ids.slice(start, start + ROWS_A_STEP));
  }
}

function removeOldLogs(store: Store, before: number): void {
  const kept = recordedLogs(store);
  const logs = olderIn("logs", before).map((name) => homePath("logs", name));
  for (const log of logs) if (!kept.has(log)) removePath(log);
}

function* pageSteps(store: Store): Generator<number> {
  while (releasePages(store, PAGES_A_STEP)) yield 1;
}

/**
 * Removing a lock file that someone has opened would let two hold it. A member's or a session's is
 * only opened and taken inside a transaction, and so are these steps: nobody is halfway, and nobody
 * finds it falsely busy. No other lock has that guarantee.
 */
function* lockSteps(before: number, dryRun: boolean): Generator<number> {
  const kinds = ["member", ...providerNames()];
  for (const name of olderIn("locks", before)) {
    if (!kinds.some((kind) => name.startsWith(`${kind}-`))) continue;
    const path = homePath("locks", name);
    const lock = FileLock.try(path);
    lock?.[Symbol.dispose]();
    if (lock && !dryRun) onDisk(`remove ${path}`, () => Deno.removeSync(path));
    yield lock ? 1 : 0;
  }
}

/** A turn that still stands as running may have a provider that uses the files. */
function deadFolders(store: Store, before: number): string[] {
  const working = new Set(runningTurns(store).map(({ owner }) => owner));
  return olderIn("live", Math.min(before, Date.now() - YOUNG_FOLDER_MS))
    .filter((owner) => !working.has(owner) && !isAlive(owner));
}

/** The names in a folder of `LMCTL_HOME` that last changed before a moment. */
function olderIn(name: string, before: number): string[] {
  const folder = homePath(name);
  const changedAt = (entry: string): number =>
    ifExists(() => Deno.lstatSync(join(folder, entry)).mtime?.getTime()) ?? Infinity;
  return onDisk(`read ${folder}`, () => {
    const entries = ifExists(() => [...Deno.readDirSync(folder)]) ?? [];
    return entries.map(({ name }) => name).filter((entry) => changedAt(entry) < before);
  });
}
