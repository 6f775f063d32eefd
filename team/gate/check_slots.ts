/** Limits how many checks run at once, and decides which is next. */

export interface SlotWish {
  signal: AbortSignal;
  /** The lowest goes first, and the default is 0. Of equals, the one that asked first does. */
  rank?(): number;
  /** Whether nothing else may run meanwhile. */
  alone?: boolean;
}

interface Waiter {
  rank(): number;
  alone: boolean;
  give(): void;
}

export class CheckSlots {
  limit: number;
  readonly #waiting: Waiter[] = [];
  #used = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  take({ signal, rank = () => 0, alone = false }: SlotWish): Promise<Disposable> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
        reject(signal.reason);
        this.#handOut();
      };
      const give = (): void => {
        signal.removeEventListener("abort", giveUp);
        const share = alone ? this.limit : 1;
        this.#used += share;
        const slot = new DisposableStack();
        slot.defer(() => {
          this.#used -= share;
          this.#handOut();
        });
        resolve(slot);
      };
      const waiter = { rank, alone, give };
      signal.addEventListener("abort", giveUp);
      this.#waiting.push(waiter);
      this.#handOut();
    });
  }

  #handOut(): void {
    while (this.#waiting.length > 0 && this.#used < this.limit) {
      const ranks = this.#waiting.map(({ rank }) => rank());
      const next = ranks.indexOf(Math.min(...ranks));
      if (this.#waiting[next].alone && this.#used > 0) return;
      this.#waiting.splice(next, 1)[0].give();
    }
  }
}
