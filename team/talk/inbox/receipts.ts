import type { Caller } from "../../programs/runtime/mod.ts";
import { inboxMessageById, unreadMessageIds } from "../../base/store/mod.ts";
import type { Inbox, ThreadEntry } from "./inbox.ts";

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

/** One message of an inbox, if it is there. It marks nothing as read. */
export function threadEntry(caller: Caller, inboxId: string, id: string): ThreadEntry | undefined {
  return inboxMessageById(caller.runtime.store, inboxId, id);
}
