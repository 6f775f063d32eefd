/** The rule by which a soak's samples count as flat, and the table that shows them. */
import type { Sample } from "./gauges.ts";

/** The most that a gauge may be at the end, given what it was after the warm-up. */
type Limit = (early: number) => number;

const plus = (slack: number): Limit => (early) => early + slack;
const times = (factor: number): Limit => (early) => early * factor;

/** By the end of a gauge's name. The others grow by design, and are only shown. */
const LIMITS: Record<string, Limit> = {
  // Garbage that waits for a full collection moves RSS by a fifth, while the live heap stays the same.
  // The ceiling is for memory that has already piled up during the warm-up.
  "RSS, MiB": (early) => Math.min(early * 1.25, 160),
  // A connection or a pool's thread may be about to end when the sample is taken.
  "descriptors": plus(2),
  "threads": plus(2),
  "children": plus(0),
  "processes": plus(0),
  "lock files": plus(0),
  "files in live/": plus(0),
  "scratch files": plus(0),
  "stray files in worktrees/": plus(0),
  "store's log, MiB": times(2),
  // Time on a clock says more about the machine's other work than about lmctl, so CPU time decides.
  "CPU ms a turn": times(2),
};

/**
 * The first third of a soak is its warm-up, in which code is compiled and caches and heaps fill.
 * Each figure is the median of a sixth of the samples, so that no single moment decides.
 */
export function judge(samples: Sample[]) {
  const sixth = (start: number) =>
    samples.slice(samples.length * start / 6, samples.length * (start + 1) / 6);
  const windows = [sixth(2), sixth(3.5), sixth(5)];
  const rows = Object.keys(samples[0]).map((name) => {
    const [early, middle, end] = windows.map((window) => median(window.map((one) => one[name])));
    const limit = LIMITS[name.split(": ").at(-1)]?.(early);
    return { name, early, middle, end, limit };
  });
  const line = (name: string, cells: string[]) =>
    name.padEnd(30) + cells.map((cell) => cell.padStart(15)).join("");
  return {
    table: [
      line("", ["after warm-up", "middle", "end", "limit"]),
      ...rows.map(({ name, ...figures }) => line(name, Object.values(figures).map(shown))),
    ].join("\n"),
    faults: rows.filter(({ end, limit }) => limit !== undefined && !(end <= limit))
      .map(({ name, early, end }) => `${name} went from ${shown(early)} to ${shown(end)}`),
  };
}

function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

function shown(figure?: number) {
  return figure === undefined ? "" : String(Number(figure.toFixed(1)));
}
