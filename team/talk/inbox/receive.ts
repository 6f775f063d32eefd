import { isAlive } from "../../base/locks/mod.ts";
import type { Caller, Runtime } from "../../programs/runtime/mod.ts";
import {
  countUnread,
  inboxMessageById,
  type ReaderRow,
  setUnreadOwner,
  stampRead,
  type Store,
  type StoredInboxMessage,
  unreadMessageIds,
  unreadOf,
  watchStore,
} from "../../base/store/mod.ts";
import {
  type Inbox,
  inboxById,
  memberNamed,
  readThread,
  type ThreadEntry,
  timestamp,
} from "./inbox.ts";

export interface ReceiveOptions {
  /** Without one, every message is shown and none is marked. */
  reader?: string;
  /** Leaves the messages unread. */
  peek?: boolean;
  /** How long to wait until there is a message. */
  waitMs?: number;
  /** Aborts when the caller stops listening. */
  gone: AbortSignal;
  show(messages: readonly ThreadEntry[]): void;
  /** Tells whether what was shown has reached the reader. */
  arrived(): Promise<boolean>;
}

/** Shows a reader its unread messages, and marks them read once they have arrived. */
export async function receiveFromInbox(
  caller: Caller,
  inbox: Inbox,
  options: ReceiveOptions,
): Promise<void> {
  const { runtime } = caller;
  const deadline = Date.now() + (options.waitMs ?? 0);
  const reader = options.reader === undefined ? undefined : memberNamed(inbox, options.reader);
  for await (const _ of watchStore(runtime.store, caller.signal)) {
    if (options.gone.aborted || caller.turn?.ended) return;
    // Throws if the team was deleted during the wait.
    inboxById(runtime.store, inbox.id);
    const seen = reader ? waitingFor(runtime.store, reader) : readThread(caller, inbox);
    using held = reader && seen.length > 0 && !options.peek
      ? new HeldMessages(runtime, reader)
      : undefined;
    const messages = held?.messages ?? seen;
    if (messages.length === 0 && Date.now() < deadline) continue;
    options.show(messages);
    if (held && await options.arrived()) held.markRead();
    return;
  }
}

/**
 * Unread messages on their way to their reader. No one else gets them meanwhile, but they stay
 * unread until `markRead`: disposing of this, or the death of the process, gives them back.
 */
export class HeldMessages {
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

/** A reader's unread messages that no live process holds, oldest first. */
export function waitingFor(store: Store, reader: ReaderRow): StoredInboxMessage[] {
  const unread = unreadOf(store, reader.id);
  const owners = new Set(unread.map(({ owner }) => owner));
  const live = [...owners].filter(isAlive);
  return unread.filter(({ owner }) => !live.includes(owner));
}

/** Who has yet to read each of an inbox's last `limit` messages, by the message's id. */
export function unreadBy(caller: Caller, inbox: Inbox, limit: number): Map<string, string[]> {
  const names = new Map<string, string[]>();
  for (const reader of inbox.members) {
    for (const id of unreadMessageIds(caller.runtime.store, reader.id, limit)) {
      names.getOrInsert(id, []).push(reader.name);
    }
  }
  return names;
}

/** How many of an inbox's messages some member has yet to read. */
export function unreadIn({ runtime }: Caller, { members }: Inbox): number {
  return countUnread(runtime.store, members.map(({ id }) => id));
}

/** One message of an inbox, if it is there. It marks nothing as read. */
export function threadEntry(caller: Caller, inboxId: string, id: string): ThreadEntry | undefined {
  return inboxMessageById(caller.runtime.store, inboxId, id);
}
