import { LmctlError } from "../../error.ts";
import { type Caller, textFrom } from "../../programs/runtime/mod.ts";
import {
  addInboxMessage,
  type InboxMessage,
  type ReaderRow,
  type Store,
} from "../../base/store/mod.ts";
import { ownName } from "./find.ts";
import {
  EVERYONE,
  type Inbox,
  inboxById,
  meansEveryone,
  memberNamed,
  newId,
  SHELL_SENDER,
  timestamp,
} from "./inbox.ts";

export interface Post {
  from: string;
  /** Names as they were typed, or `all`. */
  to: readonly string[];
  content: string;
  fromOp?: string;
}

/** Posts a message. Unless it says otherwise, it is from the caller and the caller's flow op. */
export function sendToInbox(
  caller: Caller,
  inbox: Inbox,
  post: Omit<Post, "from"> & { from?: string },
): InboxMessage {
  const from = post.from ?? ownName(caller) ?? SHELL_SENDER;
  const fromOp = post.fromOp ?? caller.turn?.op?.id;
  const content = textFrom(caller, post.content);
  return postMessage(caller.runtime.store, inbox.id, { ...post, content, from, fromOp });
}

/** Adds a message to a thread. If a name is unknown, it throws and adds nothing. */
export function postMessage(store: Store, inboxId: string, post: Post): InboxMessage {
  if (post.to.length === 0) throw new LmctlError("usage", "--to needs a name, or all");
  return store.transaction(() => {
    const inbox = inboxById(store, inboxId);
    const named = post.to.filter((name) => !meansEveryone(name));
    const to = named.map((name) => memberNamed(inbox, name).name);
    const message: InboxMessage = {
      id: newId(),
      from: post.from === SHELL_SENDER ? post.from : memberNamed(inbox, post.from).name,
      to: named.length < post.to.length ? [EVERYONE] : [...new Set(to)],
      content: post.content,
      timestamp: timestamp(),
      from_op: post.fromOp || undefined,
    };
    addInboxMessage(store, inboxId, { message, readers: recipientsOf(inbox, message) });
    return message;
  });
}

/** The members that a message is for. A sender doesn't get its own broadcast. */
export function recipientsOf(inbox: Inbox, { from, to }: InboxMessage): ReaderRow[] {
  return inbox.members.filter(({ name }) =>
    to.includes(name) || (to.includes(EVERYONE) && name !== from)
  );
}
