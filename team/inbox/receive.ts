import { isAlive } from "../locks/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import {
  type ReaderRow,
  setUnreadOwner,
  stampRead,
  type Store,
  type StoredInboxMessage,
  unreadOf,
} from "../store/mod.ts";
import { timestamp } from "./inbox.ts";

/**
 * Unread messages on their way to their reader. No one else gets them meanwhile, but they stay
 * unread until `markRead`: disposing of this, or the death of the process, gives them back.
 */
export class Handover {
  readonly messages: readonly StoredInboxMessage[];
  readonly #store: Store;
  readonly #reader: ReaderRow;
  #held: number[];

  /** Takes a reader's unread messages, or those of them that `choose` gives. */
  constructor(
    runtime: Runtime,
    reader: ReaderRow,
    choose = (all: StoredInboxMessage[]): StoredInboxMessage[] => all,
  ) {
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
export function waitingFor(store: Store, reader: ReaderRow): StoredInboxMessage[] {
  const unread = unreadOf(store, reader.id);
  const owners = new Set(unread.map(({ owner }) => owner));
  const live = [...owners].filter((owner) => owner !== null && isAlive(owner));
  return unread.filter(({ owner }) => !live.includes(owner));
}
