import { parseDuration } from "../grammar/duration.ts";

export { parseDuration };

const SHORT_WAIT_MS = 5000;
const EARLY_MS = 1000;

/** A duration in its two largest units: `0.4s`, `12s`, `3m05s`, `2h10m`, `4d`. */
export function formatDuration(ms: number): string {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  if (seconds < 10) return `${Math.round(Math.max(0, ms) / 100) / 10}s`;
  if (seconds < 60) return `${seconds}s`;
  const pair = (large: string, small: number, unit: string): string =>
    small === 0 ? large : `${large}${twoDigits(small)}${unit}`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return pair(`${minutes}m`, seconds % 60, "s");
  const hours = Math.floor(minutes / 60);
  if (hours < 48) return pair(`${hours}h`, minutes % 60, "m");
  return `${Math.floor(hours / 24)}d`;
}

/** The moment that `07:00` or `7am` next comes, or that is `8h` away. A bare `7` could be either. */
export function parseDeadline(text: string, now: number): number | undefined {
  const typed = text.trim().toLowerCase();
  const [clock, hour, minute, half] = typed.match(/^(\d\d?)(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?$/) ??
    [];
  if (!clock) {
    const ms = /[a-z]/.test(typed) ? parseDuration(typed) : undefined;
    return ms === undefined ? ms : now + ms;
  }
  if ((!minute && !half) || Number(hour) > (half ? 12 : 24)) return undefined;
  const hours = half ? Number(hour) % 12 + (half === "p" ? 12 : 0) : Number(hour) % 24;
  const date = new Date(now);
  if (date.setHours(hours, Number(minute ?? 0), 0, 0) <= now) date.setDate(date.getDate() + 1);
  return date.getTime();
}

/** The local date, as `2026-04-19`. */
export function localDay(at: number): string {
  const date = new Date(at);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** The local time, with the date unless it is today. */
export function localTime(at: number): string {
  const date = new Date(at);
  const time = [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(":");
  return localDay(at) === localDay(Date.now()) ? time : `${localDay(at)} ${time}`;
}

/** A moment as `--json` output gives it. */
export function isoTime(at: number | null | undefined): string | null {
  return at == null ? null : new Date(at).toISOString();
}

/**
 * Calls back after `ms`, unless the result is disposed of first. The first `setTimeout` loads much of
 * Node, which takes half as long as Deno's start. A signal's timer doesn't, but it costs more each time,
 * and stays in memory until it is due. So it serves only for short waits, early in a command.
 */
export function after(ms: number, callback: () => void): Disposable {
  if (ms <= SHORT_WAIT_MS && performance.now() < EARLY_MS) {
    const due = AbortSignal.timeout(Math.ceil(timerDelay(ms)));
    const { promise, resolve } = Promise.withResolvers<Event>();
    let isWanted = true;
    due.addEventListener("abort", resolve);
    // Unlike a listener, this keeps the context of an `AsyncLocalStorage`.
    promise.then(() => isWanted && callback());
    return {
      [Symbol.dispose](): void {
        isWanted = false;
        due.removeEventListener("abort", resolve);
      },
    };
  }
  const timer = setTimeout(callback, timerDelay(ms));
  return { [Symbol.dispose]: () => clearTimeout(timer) };
}

/** Calls back every `ms`, until the result is disposed of. */
export function every(ms: number, callback: () => void): Disposable {
  let next = after(ms, function tick(): void {
    next = after(ms, tick);
    callback();
  });
  return { [Symbol.dispose]: () => next[Symbol.dispose]() };
}

/** Waits, or throws the signal's reason as soon as it aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      timer[Symbol.dispose]();
      reject(signal?.reason);
    };
    const timer = after(ms, () => {
      signal?.removeEventListener("abort", abort);
      resolve();
    });
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Whether a promise settles within `ms`. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = after(ms, () => resolve(false));
    const settled = (): void => {
      timer[Symbol.dispose]();
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

/** Stops waiting for a promise once a signal is aborted, and throws its reason. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    signal.throwIfAborted();
  });
}

/** A longer delay than 2^31 ms overflows, and fires at once. A negative one prints a warning. */
export function timerDelay(ms: number): number {
  return Math.min(Math.max(ms, 0), 2 ** 31 - 1);
}

function twoDigits(n: number): string {
  return String(n).padStart(2, "0");
}
