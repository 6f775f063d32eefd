/** Which process is the relay of this `LMCTL_HOME`. */
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { FileLock, isAlive } from "../../base/locks/mod.ts";
import { homePath, replaceFile, signalProcesses } from "../../base/platform/mod.ts";
import { endProcesses, processesOfTurn } from "../../programs/process/mod.ts";
import type { Runtime } from "../../programs/runtime/mod.ts";
import { runningTurns, Store } from "../../base/store/mod.ts";
import { sleep } from "../../time.ts";

export interface RelayInfo {
  owner: string;
  pid: number;
  port: number;
  since: number;
  /** False while the queue is off. */
  draining: boolean;
}

/** A relay needs some seconds to end a provider that ignores its interrupt. */
const PATIENCE_MS = 15_000;

/** The running relay, if there is one. */
export function findRelay(): RelayInfo | undefined {
  const relay = lastRelay();
  return relay && isAlive(relay.owner) ? relay : undefined;
}

/** The relay that started last, whether or not it still runs. */
export function lastRelay(): RelayInfo | undefined {
  const path = homePath("relay.json");
  return onDisk(`read ${path}`, () => ifExists(() => JSON.parse(Deno.readTextFileSync(path))));
}

/** Becomes the one relay, until the lock is released. */
export function lockRelay(): FileLock {
  const lock = FileLock.try(homePath("relay.lock"));
  if (lock) return lock;
  const pid = findRelay()?.pid;
  throw new LmctlError("invalid", `The relay is already running${pid ? ` (pid ${pid})` : ""}`, {
    hint: "`lmctl serve stop` stops it",
  });
}

/** Lets other processes find this relay, and see whether it delivers. */
export function announceRelay({ liveness, settings }: Runtime, port: number): void {
  const relay: RelayInfo = {
    owner: liveness.owner,
    pid: Deno.pid,
    port,
    since: Math.round(performance.timeOrigin),
    draining: settings.mailboxQueueEnabled,
  };
  replaceFile(homePath("relay.json"), JSON.stringify(relay), 0o600);
}

/**
 * Asks the relay to stop, and waits until it has. What it was delivering is queued again. One that
 * doesn't end in time is killed with its providers, and then this gives "killed".
 */
export async function stopRelay(
  relay: RelayInfo,
  signal: AbortSignal,
): Promise<"stopped" | "killed"> {
  await signalProcesses([relay.pid], "TERM");
  // A suspended process acts on no signal until it goes on.
  await signalProcesses([relay.pid], "CONT");
  const patientUntil = Date.now() + PATIENCE_MS;
  while (isAlive(relay.owner) && Date.now() < patientUntil) await sleep(20, signal);
  if (!isAlive(relay.owner)) return "stopped";

  await signalProcesses([relay.pid], "KILL");
  while (isAlive(relay.owner)) await sleep(20, signal);
  using store = new Store();
  const turns = runningTurns(store).filter(({ owner }) => owner === relay.owner);
  await Promise.all(turns.map((turn) => endProcesses(processesOfTurn(turn))));
  return "killed";
}
