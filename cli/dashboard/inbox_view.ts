import {
  type Inbox,
  listInboxes,
  lookUpInbox,
  readThread,
  unreadBy,
  unreadIn,
} from "../../team/talk/inbox/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { excerpt } from "../../team/words.ts";
import { inboxJson } from "../inbox/view.ts";
import type { InboxView } from "./shapes.ts";

const MOST_MESSAGES = 200;
const MOST_CHARS = 20_000;

/** Every inbox, and the end of one's thread: by default the latest. It marks nothing as read. */
export async function inboxView(caller: Caller, id: string | null): Promise<object> {
  const listed = listInboxes(caller);
  const wanted = id === null ? listed.at(0) : listed.find((inbox) => inbox.id === id);
  // Looking it up brings a teamfile's members up to date. One with an error leaves them as they were.
  const shown = wanted && await lookUpInbox(caller, wanted.id).catch(() => wanted);
  return {
    inboxes: listed.map((inbox) => ({
      ...inboxJson(inbox.id === shown?.id ? shown : inbox),
      unread: unreadIn(caller, inbox.id === shown?.id ? shown : inbox),
      shortPath: inbox.teamfile && shortPath(inbox.teamfile, caller.cwd),
    })),
    shown: shown?.id ?? null,
    messages: shown ? messagesOf(caller, shown) : [],
  };
}

function messagesOf(caller: Caller, inbox: Inbox): InboxView["messages"] {
  const unread = unreadBy(caller, inbox, MOST_MESSAGES);
  return readThread(caller, inbox, MOST_MESSAGES).map(({ message, readBy }) => {
    const { id, from, to, content, timestamp, from_op } = message;
    const text = { content: excerpt(content, MOST_CHARS), cut: content.length > MOST_CHARS };
    const receipts = { read_by: readBy, unread_by: unread.get(id) ?? [] };
    return { id, from, to, ...text, timestamp, from_op, ...receipts };
  });
}
