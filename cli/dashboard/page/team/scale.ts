import { localTime } from "../../../../team/time.ts";
import type { Span } from "../../shapes.ts";
import { shortDay } from "../format.ts";

/** A turn with its times as numbers. One whose process died has no known length. */
export interface Timed extends Span {
  start: number;
  end: number;
}

/** The stretch of time that the timeline shows. */
export interface Scale {
  from: number;
  to: number;
}

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((n) => [n * SECOND, n * MINUTE]),
  ...[1, 2, 3, 6, 12, 24, 48, 168].map((n) => n * HOUR),
].sort((a, b) => a - b);
/** A pause this long ends a stretch of work. */
const PAUSE = 10 * MINUTE;
/** More than this many turns are too thin to tell apart. */
const MOST_TURNS = 100;

export function timed(span: Span, now: number): Timed {
  const start = Date.parse(span.startedAt ?? "");
  const end = span.state === "running" ? now : Date.parse(span.endedAt ?? span.startedAt ?? "");
  return { ...span, start, end };
}

/** The last `length` milliseconds, or without it the latest stretch of work, however long ago. */
export function scaleOf(turns: readonly Timed[], now: number, length?: number): Scale {
  if (length || turns.length === 0) return { from: now - (length || MINUTE), to: now };
  const latestFirst = turns.toSorted((a, b) => b.end - a.end);
  let { start: from, end: to } = latestFirst[0];
  for (const { start, end } of latestFirst.slice(0, MOST_TURNS)) {
    if (end >= from - PAUSE) from = Math.min(from, start);
  }
  to = Math.max(to, from + 5 * SECOND);
  const margin = (to - from) / 40;
  return { from: from - margin, to: to + margin };
}

/** Where a moment lies, from 0 to 1. */
export function shareOf({ from, to }: Scale, at: number): number {
  return Math.min(1, Math.max(0, (at - from) / (to - from)));
}

/** At most five round local times, with their labels. */
export function ticksOf({ from, to }: Scale): { at: number; label: string }[] {
  const step = STEPS.find((step) => (to - from) / step <= 5) ?? (to - from) / 5;
  const zone = new Date(to).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let at = Math.ceil((from - zone) / step) * step + zone; at < to; at += step) {
    const time = localTime(at).slice(-8, step < MINUTE ? undefined : -3);
    ticks.push({
      at,
      label: time === "00:00" || step >= 24 * HOUR ? shortDay(new Date(at)) : time,
    });
  }
  return ticks;
}
