import { LmctlError } from "../error.ts";
import { callChain, type RunningTurn } from "../runtime/mod.ts";
import { turnById } from "../store/mod.ts";
import { formatDuration } from "../time.ts";
import type { ActiveTurn } from "./active.ts";

const TICK_MS = 100;
const DEFAULT_IDLE_MS = 8 * 60 * 60 * 1000;

/** Saves a turn's progress, and ends the turn when its time is up or someone asks to stop it. */
export class Watchdog {
  /** Whether the turn was ended by `lmctl stop`. */
  stoppedOnRequest = false;
  readonly #turn: ActiveTurn;
  readonly #timer: ReturnType<typeof setInterval>;

  constructor(turn: ActiveTurn, onTick?: () => void) {
    this.#turn = turn;
    this.#timer = setInterval(() => {
      this.#checkTime();
      try {
        turn.saveEvents();
        this.#checkStop();
        onTick?.();
      } catch (thrown) {
        // The turn goes on while the store is out of reach; its end reports that.
        if (!(thrown instanceof LmctlError)) throw thrown;
      }
    }, TICK_MS);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #checkTime(): void {
    const turn = this.#turn;
    const { timeoutMs = Infinity } = turn.limits;
    // A person at a terminal may stay silent for as long as they like.
    const byDefault = turn.prepared.claim.kind === "terminal" ? Infinity : DEFAULT_IDLE_MS;
    const { idleTimeoutMs = byDefault } = turn.limits;
    const isLate = ({ startedAt, limits }: RunningTurn): boolean =>
      Date.now() - startedAt >= (limits.timeoutMs ?? Infinity);
    const lateCaller = callChain({ turn: turn.parent }).find((above) =>
      above.ended && isLate(above)
    );
    const timeOut = (what: string, flag: string): void =>
      turn.interrupt(
        new LmctlError("timeout", `${turn.member.alias} timed out: ${what}`, {
          hint: `the session keeps what was done; send a message to go on, with a longer ${flag}`,
        }),
      );
    if (lateCaller) {
      const why = `the --timeout of its caller, ${lateCaller.member.alias}, has passed`;
      turn.interrupt(new LmctlError("interrupted", `Interrupted: ${why}`));
    } else if (isLate(turn)) {
      timeOut(`no reply within ${formatDuration(timeoutMs)}`, "--timeout");
    } else if (turn.calls === 0 && Date.now() - turn.heardAt >= idleTimeoutMs) {
      timeOut(`silent for ${formatDuration(idleTimeoutMs)}`, "--idle-timeout");
    }
  }

  #checkStop(): void {
    const turn = this.#turn;
    if (!turnById(turn.prepared.claim.caller.runtime.store, turn.id)?.stopRequested) return;
    this.stoppedOnRequest = true;
    turn.interrupt(
      new LmctlError("interrupted", `${turn.member.alias} was interrupted by \`lmctl stop\``),
    );
  }
}
