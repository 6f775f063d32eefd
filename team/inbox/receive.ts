import { isAlive } from "../locks/liveness.ts";
import type { Runtime } from "../runtime.ts";
import { type Filed, setUnreadOwner, stampRead, unreadOf } from "../store/inbox_messages.ts";
import type { ReaderRow } from "../store/inboxes.ts";
import type { Store } from "../store/store.ts";
import { timestamp } from "./inbox.ts";

/**
 * Unread messages on their way to their reader. No one else gets them meanwhile, but they stay
 * unread until `markRead`: disposing of this, or the death of the process, gives them back.
 */
export class Handover {
  readonly messages: readonly Filed[];
  readonly #store: Store;
  readonly #reader: ReaderRow;
  #held: number[];

  /** Takes a reader's unread messages, or those of them that `choose` gives. */
  constructor(runtime: Runtime, reader: ReaderRow, choose = (all: Filed[]): Filed[] => all) {
    const store = this.#store = runtime.store;
    this.#reader = reader;
    this.messages = store.transaction(() => {
      const chosen = choose(waitingFor(store, reader));
      const seqs = chosen.map(({ seq }) => seq);
      if (seqs.length > 0) {
        setUnreadOwner(store, reader.id, { seqs, owner: runtime.liveness.owner });
      }
      return chosen;
    });
    this.#held = this.messages.map(({ seq }) => seq);
  }

  markRead(): void {
    if (this.#held.length === 0) return;
    const stamp = { seqs: this.#held, at: timestamp() };
    this.#store.transaction(() => stampRead(this.#store, this.#reader, stamp));
    this.#held = [];
  }

  [Symbol.dispose](): void {
    const seqs = this.#held.splice(0);
    if (seqs.length === 0) return;
    this.#store.attempt(() => setUnreadOwner(this.#store, this.#reader.id, { seqs, owner: null }));
  }
}

/** A reader's unread messages that no live process is handing over, oldest first. */
export function waitingFor(store: Store, reader: ReaderRow): Filed[] {
  const unread = unreadOf(store, reader.id);
  const owners = new Set(unread.map(({ owner }) => owner));
  const live = [...owners].filter((owner) => owner !== null && isAlive(owner));
  return unread.filter(({ owner }) => !live.includes(owner));
}
