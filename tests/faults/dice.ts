import { createHash } from "node:crypto";

/** Random choices that depend only on a name, such as a seed and a worker's number. */
export class Dice {
  readonly #name: string;
  #throws = 0;

  constructor(...name: (string | number)[]) {
    this.#name = name.join(" ");
  }

  /** A number from 0 up to `limit`. */
  upTo(limit: number) {
    const hash = createHash("sha256").update(`${this.#name} ${this.#throws++}`).digest();
    return hash.readUInt32BE() / 2 ** 32 * limit;
  }

  chance(share: number) {
    return this.upTo(1) < share;
  }

  pick<T>(choices: readonly T[]) {
    return choices[Math.floor(this.upTo(choices.length))];
  }
}
