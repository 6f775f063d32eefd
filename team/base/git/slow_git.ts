/**
 * git may hang: on a filter, on a network disk, or because it was suspended. So a git that is slow
 * is ended once its work has been stopped, and a long wait says what it is for. A quick one always
 * finishes, which lets stopped work tidy up.
 */
import type { AsyncLocalStorage } from "node:async_hooks";
import { LmctlError } from "../../error.ts";
import { every } from "../../time.ts";
import { isSuspended, listProcesses, signalProcesses, withOffspring } from "../platform/mod.ts";

/** Gives the error that some work is to end with, if it is to end, after a wait of so long. */
export type ReasonToStop = (waitedMs: number) => unknown;

/** The work that a git runs for. What the work has set off may go on after it is over. */
interface Work {
  reasonToStop?: ReasonToStop;
}

const SLOW_MS = 2000;
const QUIET_MS = 10_000;
/** Many gits may be slow at once, and for one reason. */
const BETWEEN_NOTICES_MS = 60_000;

const signals = new Set<AbortSignal>();
const endedFor = new WeakMap<Deno.ChildProcess, unknown>();
let listener: ((notice: string) => void) | undefined;
let toldAt = 0;
/** It is slow to load, and isn't needed to tell works apart until there is a second. */
let works: AsyncLocalStorage<Work> | undefined;
let firstWork: Work | undefined;

/** Names who hears of long waits. */
export function tellOfGitWaits(tell: (notice: string) => void): void {
  listener = tell;
}

/** Has a signal end all slow gits of this process, until the result is disposed of. */
export function stopGitsOn(signal: AbortSignal): Disposable {
  signals.add(signal);
  return { [Symbol.dispose]: () => void signals.delete(signal) };
}

/** Runs work whose slow gits, and waits for git's locks, end once there is a reason to stop. */
export async function withStoppableGit<T>(
  reasonToStop: ReasonToStop,
  run: () => Promise<T>,
): Promise<T> {
  const work: Work = { reasonToStop };
  try {
    if (!works && !firstWork?.reasonToStop) {
      firstWork = work;
      return await run();
    }
    const { AsyncLocalStorage } = await import("node:async_hooks");
    return await (works ??= new AsyncLocalStorage()).run(work, run);
  } finally {
    work.reasonToStop = undefined;
  }
}

/** Gives a way to run steps as part of the caller's work, whichever work sets them off. */
export function asThisWork(): <T>(step: () => T) => T {
  const work = works?.getStore() ?? firstWork;
  return (step) => works && work ? works.run(work, step) : step();
}

/** Watches a git until it ends. `what` names it, as in "git merge in /a/folder". */
export function watchGit(child: Deno.ChildProcess, what: string): void {
  const wait = new GitWait(async () => {
    const state = await isSuspended(child.pid) ? ", which is suspended" : "";
    return `${what} (pid ${child.pid})${state}`;
  });
  const timer = every(SLOW_MS, () => {
    const reason = wait.look();
    if (reason === undefined) return;
    // On SIGTERM git removes its lock files. If `ps` or `kill` fails, the next look tries again.
    endGit(child.pid, endedFor.has(child) ? "KILL" : "TERM").catch(() => {});
    endedFor.set(child, reason);
  });
  child.status.finally(() => timer[Symbol.dispose]());
}

/** Whether lmctl has ended a git for being slow. */
export function wasGivenUp(child: Deno.ChildProcess): boolean {
  return endedFor.has(child);
}

/** Whether a git has succeeded. One that was ended has given no answer, so that is thrown. */
export async function gitSucceeds(child: Deno.ChildProcess, what: string): Promise<boolean> {
  const { success, signal } = await child.status;
  if (!success && endedFor.has(child)) throw endedFor.get(child);
  if (signal) throw new LmctlError("interrupted", `${what} was ended by ${signal}`);
  return success;
}

/** A wait for a git, or for a lock that another process holds around its gits. */
export class GitWait {
  readonly #work = works?.getStore() ?? firstWork;
  readonly #since = Date.now();
  readonly #describe: () => string | Promise<string>;
  #isTold = false;

  constructor(describe: () => string | Promise<string>) {
    this.#describe = describe;
  }

  /** Tells of the wait once it is long, and gives the reason to give it up if there is one. */
  look(): unknown {
    const now = Date.now();
    const waitedMs = now - this.#since;
    if (waitedMs < SLOW_MS / 2) return undefined;
    if (waitedMs >= QUIET_MS && !this.#isTold && now - toldAt >= BETWEEN_NOTICES_MS) {
      [this.#isTold, toldAt] = [true, now];
      Promise.resolve(this.#describe()).then((what) => listener?.(`waiting for ${what}`));
    }
    return this.#work?.reasonToStop?.(waitedMs) ??
      signals.values().find(({ aborted }) => aborted)?.reason;
  }
}

/** A filter that git has started would keep its output open. */
async function endGit(git: number, signal: "TERM" | "KILL"): Promise<void> {
  const pids = withOffspring(await listProcesses(), ({ pid, group }) => [pid, group].includes(git))
    .map(({ pid }) => pid);
  if (pids.length === 0) return;
  await signalProcesses(pids, signal);
  await signalProcesses(pids, "CONT");
}
