/** Which process is the relay of this `LMCTL_HOME`. */
import { ifExists, LmctlError, onDisk } from "../error.ts";
import { FileLock, isAlive } from "../locks/mod.ts";
import { homePath, replaceFile, signalProcesses } from "../platform/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import { sleep } from "../time.ts";

export interface RelayInfo {
  owner: string;
  pid: number;
  port: number;
  since: number;
  /** False if it was started with the queue off. */
  draining: boolean;
}

/** The running relay, if there is one. */
export function findRelay(): RelayInfo | undefined {
  const path = homePath("relay.json");
  const relay: RelayInfo | undefined = onDisk(
    `read ${path}`,
    () => ifExists(() => JSON.parse(Deno.readTextFileSync(path))),
  );
  return relay && isAlive(relay.owner) ? relay : undefined;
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

/** Lets other processes find this relay. */
export function announceRelay({ liveness, settings }: Runtime, port: number): void {
  const relay: RelayInfo = {
    owner: liveness.owner,
    pid: Deno.pid,
    port,
    since: Date.now(),
    draining: settings.mailboxQueueEnabled,
  };
  replaceFile(homePath("relay.json"), JSON.stringify(relay), 0o600);
}

/** Asks the relay to stop, and waits until it has. What it was delivering is queued again. */
export async function stopRelay(relay: RelayInfo, signal: AbortSignal): Promise<void> {
  await signalProcesses([relay.pid], "TERM");
  while (isAlive(relay.owner)) await sleep(20, signal);
}
