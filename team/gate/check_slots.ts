/** Limits how many checks run at once, and decides which is next. */

export interface SlotWish {
  signal: AbortSignal;
  /** The lowest goes first. Of equals, the one that asked first does. */
  rank?: number;
  /** Whether nothing else may run meanwhile. */
  alone?: boolean;
}

interface Waiter {
  rank: number;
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

  take({ signal, rank = Infinity, alone = false }: SlotWish): Promise<Disposable> {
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
      this.#waiting.splice(
        this.#waiting.findLastIndex((other) => other.rank <= rank) + 1,
        0,
        waiter,
      );
      this.#handOut();
    });
  }

  #handOut(): void {
    while (this.#waiting.length > 0 && this.#used < (this.#waiting[0].alone ? 1 : this.limit)) {
      this.#waiting.shift()?.give();
    }
  }
}
