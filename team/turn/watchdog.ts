import { LmctlError, stopError } from "../error.ts";
import { callChain, type RunningTurn } from "../programs/runtime/mod.ts";
import { turnById } from "../base/store/mod.ts";
import { every, formatDuration } from "../time.ts";
import type { ActiveTurn } from "./active_turn.ts";

const TICK_MS = 100;
const DEFAULT_IDLE_MS = 8 * 60 * 60 * 1000;

const clocks = new WeakMap<RunningTurn, AwakeClock>();

/** Saves a turn's progress, and ends the turn when its time is up or someone asks to stop it. */
export function startWatchdog(turn: ActiveTurn, onTick?: () => void): Disposable {
  const clock = clockOf(turn);
  return every(TICK_MS, () => {
    clock.look();
    checkTime(turn, clock);
    try {
      turn.runtime.store.briefly(() => {
        turn.saveEvents();
        checkStop(turn);
        onTick?.();
      });
    } catch (thrown) {
      // The turn goes on while the store is out of reach; its end reports that.
      if (!(thrown instanceof LmctlError)) throw thrown;
    }
  });
}

/** A turn shares the clock of its caller, whose time limit it must keep even after that has ended. */
function clockOf(turn: RunningTurn): AwakeClock {
  const clock = (turn.parent && clocks.get(turn.parent)) ?? new AwakeClock();
  clocks.set(turn, clock);
  return clock;
}

function checkTime(turn: ActiveTurn, clock: AwakeClock): void {
  const isLate = ({ startedAt, limits }: RunningTurn): boolean =>
    clock.since(startedAt) >= (limits.timeoutMs ?? Infinity);
  // A person at a terminal may stay silent for as long as they like.
  const byDefault = turn.claim.kind === "terminal" ? Infinity : DEFAULT_IDLE_MS;
  const { timeoutMs = Infinity, idleTimeoutMs = byDefault } = turn.limits;
  const lateCaller = callChain({ turn: turn.parent }).find((above) => above.ended && isLate(above));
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
  } else if (turn.calls === 0 && clock.since(turn.lastSignAt) >= idleTimeoutMs) {
    timeOut(`silent for ${formatDuration(idleTimeoutMs)}`, "--idle-timeout");
  }
}

function checkStop(turn: ActiveTurn): void {
  if (!turnById(turn.runtime.store, turn.id)?.stopRequested) return;
  turn.stopRequested = true;
  turn.interrupt(
    stopError(`${turn.member.alias} was interrupted by \`lmctl stop\``),
  );
}

/** A longer gap between two looks at the clock means that this process was frozen or asleep. */
const GAP_MS = 1000;

/**
 * Measures time without the spans in which this process didn't run, as under a laptop's closed lid.
 * It only works while something calls `look` several times a second.
 */
class AwakeClock {
  readonly #sleeps: { from: number; to: number }[] = [];
  #lookedAt = Date.now();

  /** Notes any sleep since the last look. */
  look(): void {
    const now = Date.now();
    if (now - this.#lookedAt > GAP_MS) this.#sleeps.push({ from: this.#lookedAt, to: now });
    this.#lookedAt = now;
  }

  /** The time awake from a moment to the last look. */
  since(moment: number): number {
    const asleep = this.#sleeps.reduce(
      (sum, { from, to }) => sum + Math.max(0, to - Math.max(from, moment)),
      0,
    );
    return this.#lookedAt - moment - asleep;
  }
}
