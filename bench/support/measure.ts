import { letOthersRun } from "./side_by_side.ts";

/** One line of the table: a figure, and what it is held against. */
export interface Row {
  name: string;
  value: number;
  baseline: number;
  /** What the baseline is. */
  against: string;
  /** Default: ms. */
  unit?: string;
  /** The most that the ratio should be. A row without one only informs. */
  target?: number;
}

/** The default export of a measure's file. It throws if a run didn't do its work. */
export type Measure = () => Promise<Row[]>;

/** These fill Deno's code cache and the page cache, and aren't counted. */
const WARM_UP_ROUNDS = 2;

/**
 * The median of each figure over some rounds. A round runs every contender once, so that a change
 * in the machine's load falls on them all alike.
 */
export async function medians<Name extends string>(
  rounds: number,
  round: () => Promise<Record<Name, number>>,
): Promise<Record<Name, number>> {
  const samples: Record<Name, number>[] = [];
  for (let i = 0; i < WARM_UP_ROUNDS + rounds; i++) {
    await letOthersRun();
    samples.push(await round());
  }
  const [figures] = samples.splice(0, WARM_UP_ROUNDS);
  for (const name in figures) {
    figures[name] = samples.map((sample) => sample[name]).sort((a, b) => a - b)[rounds >> 1];
  }
  return figures;
}
