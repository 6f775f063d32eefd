import { asError } from "../../error.ts";
import type { LiveSettings } from "../../base/settings/mod.ts";
import {
  addWarmProcess,
  recordBorrowedProcess,
  removeWarmProcess,
  Store,
} from "../../base/store/mod.ts";
import { timerDelay } from "../../time.ts";
import type { SessionProcess } from "./session_process.ts";

/** Whose a process is, and all that it was started with. */
export interface WarmKey {
  memberId: number;
  provider: string;
  sessionId?: string;
  /** A process serves a later turn only if this is the same. It is never stored. */
  settings: string;
}

/** How long a program that has replied may take to save its session and exit. */
const EXIT_MS = 3000;

interface Idle {
  process: SessionProcess;
  key: WarmKey;
  timer?: ReturnType<typeof setTimeout>;
}

/**
 * The providers' processes that this lmctl keeps between turns. Each has a row in the store, by which
 * any other lmctl ends it before it runs a turn in that session. So a missing row means a stale one.
 */
export class WarmPool {
  readonly #store: Store;
  readonly #settings: LiveSettings;
  readonly #warn: (warning: string) => void;
  /** They are kept by mark, the least recently used first. */
  readonly #idle = new Map<string, Idle>();
  readonly #closing = new Set<Promise<void>>();

  constructor(store: Store, settings: LiveSettings, warn: (warning: string) => void) {
    this.#store = store;
    this.#settings = settings;
    this.#warn = warn;
  }

  /** Hands a turn the process that fits, if any, and ends every other of that member or session. */
  async take(wanted: WarmKey, turnId: number): Promise<SessionProcess | undefined> {
    let taken: SessionProcess | undefined;
    const endings: Promise<void>[] = [];
    for (const [mark, idle] of this.#idle) {
      const { key, process } = idle;
      const sameSession = key.provider === wanted.provider && key.sessionId === wanted.sessionId;
      if (!sameSession && key.memberId !== wanted.memberId) continue;
      const fits = sameSession && key.settings === wanted.settings && process.usable;
      if (fits && this.#handOver(process, turnId)) {
        clearTimeout(idle.timer);
        this.#idle.delete(mark);
        taken = process;
      } else endings.push(this.#end(idle));
    }
    await Promise.all(endings);
    return taken;
  }

  /**
   * Takes over a process whose member is still held. One that can't stay warm is left to exit, and
   * `exiting` resolves when it has. If this gives nothing, the caller must close the process.
   */
  keep(
    process: SessionProcess,
    key: WarmKey,
    owner: string,
  ): { exiting?: Promise<void> } | undefined {
    const { keepWarmMs, maxWarm } = this.#settings.current;
    const { sessionId } = key;
    const { mark, pid = null, startedAt = null } = process.identity;
    const stays = keepWarmMs > 0 && maxWarm > 0 && process.usable;
    if (!sessionId || (!stays && pid === null)) return undefined;
    const exitBy = stays ? null : Date.now() + EXIT_MS;
    const row = { ...key, sessionId, owner, mark, pid, startedAt, exitBy };
    if (this.#store.attempt(() => addWarmProcess(this.#store, row))) return undefined;
    if (!stays) return { exiting: this.#end({ process, key }) };
    const timer = setTimeout(() => this.#end(idle), timerDelay(keepWarmMs));
    const idle = { process, key, timer };
    Deno.unrefTimer(timer);
    this.#idle.set(mark, idle);
    for (const oldest of this.#idle.values()) if (this.#idle.size > maxWarm) this.#end(oldest);
    return {};
  }

  has(mark: string): boolean {
    return this.#idle.has(mark);
  }

  /** Starts to end the process of a member that will have no further turn soon. */
  release(memberId: number): void {
    for (const idle of this.#idle.values()) if (idle.key.memberId === memberId) this.#end(idle);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const idle of this.#idle.values()) this.#end(idle);
    await Promise.all(this.#closing);
  }

  /** The turn's row takes over from the process's own, so that a crash always leaves one of them. */
  #handOver({ identity }: SessionProcess, turnId: number): boolean {
    return this.#store.transaction(() => {
      if (!removeWarmProcess(this.#store, identity.mark)) return false;
      recordBorrowedProcess(this.#store, turnId, identity);
      return true;
    });
  }

  /** The row stays until the process is gone, so that a claim that comes meanwhile waits for that. */
  #end({ process, timer }: Idle): Promise<void> {
    const { mark } = process.identity;
    // Even with nothing to clear, the first call would load Node's timers.
    if (timer) clearTimeout(timer);
    this.#idle.delete(mark);
    const closing = process.close()
      .then(() => void this.#store.attempt(() => removeWarmProcess(this.#store, mark)))
      .catch((thrown) => this.#warn(asError(thrown).explanation))
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    return closing;
  }
}
