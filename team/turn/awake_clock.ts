/** A longer gap between two looks at the clock means that this process was frozen or asleep. */
const GAP_MS = 1000;

/**
 * Measures time without the spans in which this process didn't run, as under a laptop's closed lid.
 * It only works while something calls `look` several times a second.
 */
export class AwakeClock {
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
