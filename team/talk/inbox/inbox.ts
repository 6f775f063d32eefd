/** An inbox and its members. */
import { closest } from "../../../grammar/suggest.ts";
import { aliasKey } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  addInbox,
  addReader,
  inboxesWith,
  type InboxRow,
  type ReaderRow,
  readersOf,
  type Store,
  type StoredInboxMessage,
  threadOf,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";

export interface Inbox extends InboxRow {
  members: ReaderRow[];
}

/** A message in a thread, and when each reader read it. */
export type ThreadEntry = Omit<StoredInboxMessage, "seq">;

/** The sender of a message from a shell. */
export const SHELL_SENDER = "_cli";
export const EVERYONE = "*";
export const MOST_MEMBERS = 1000;

const NAME = /^[^\p{Cc}]{1,200}$/u;

/** An inbox as it is now. It may have been deleted since it was found. */
export function inboxById(store: Store, id: string): Inbox {
  const [row] = inboxesWith(store, "id", id);
  if (!row) throw new LmctlError("invalid", `The team ${id} was deleted`);
  return withMembers(store, row);
}

export function withMembers(store: Store, row: InboxRow): Inbox {
  return { ...row, members: readersOf(store, row.id).filter((reader) => reader.listed) };
}

/** An inbox's messages, or the last `limit` of them, oldest first. It marks nothing as read. */
export function readThread(caller: Caller, inbox: Inbox, limit?: number): ThreadEntry[] {
  return threadOf(caller.runtime.store, inbox.id, limit);
}

export function namesOf({ members }: Inbox): string[] {
  return members.map(({ name }) => name);
}

/** Makes an inbox under a name that is free. */
export function createInbox(
  { runtime: { store } }: Caller,
  name: string,
  members: readonly string[],
): Inbox {
  return store.transaction(() => {
    const [taken] = [...inboxesWith(store, "name", name), ...inboxesWith(store, "id", name)];
    if (!taken) return newInbox(store, name, members);
    throw new LmctlError("invalid", `There is already a team '${taken.name}' (${taken.id})`, {
      hint: `choose another name, or remove it with ${command("team", "delete", taken.id)}`,
    });
  });
}

/** The file that holds every inbox. */
export function inboxFile(caller: Caller): string {
  return caller.runtime.store.path;
}

/** Makes an inbox, whether or not another has its name. */
export function newInbox(store: Store, name: string, members: readonly string[]): Inbox {
  checkInboxName(name);
  return store.transaction(() => {
    const id = newId();
    addInbox(store, { id, name, teamfile: null, createdAt: timestamp(), extraJson: "{}" });
    return addMembers(store, id, members);
  });
}

export function checkInboxName(name: string): void {
  if (NAME.test(name) && name.trim() !== "" && !/\.lmctl$/i.test(name)) return;
  throw new LmctlError("usage", `"${name}" can't name a team`, {
    hint: "a name is one line of up to 200 characters, and only a teamfile's ends in .lmctl",
  });
}

/** Adds those who aren't members yet. */
export function addMembers(store: Store, id: string, names: readonly string[]): Inbox {
  return store.transaction(() => {
    const known = new Set(namesOf(inboxById(store, id)).map(aliasKey));
    for (const name of names) {
      if (known.has(aliasKey(name))) continue;
      if (!NAME.test(name) || meansEveryone(name) || name === SHELL_SENDER) {
        throw new LmctlError("usage", `"${name}" can't name a member`, {
          hint: `a name is one line of up to 200 characters, and not all, * or ${SHELL_SENDER}`,
        });
      }
      if (known.add(aliasKey(name)).size > MOST_MEMBERS) {
        throw new LmctlError("invalid", `A team has at most ${MOST_MEMBERS} members`);
      }
      addReader(store, id, { name });
    }
    return inboxById(store, id);
  });
}

/** The member with a name, in any letter case. */
export function memberNamed(inbox: Inbox, name: string): ReaderRow {
  const member = inbox.members.find((member) => member.name === name) ??
    inbox.members.find((member) => aliasKey(member.name) === aliasKey(name));
  if (member) return member;
  const meant = closest(name, namesOf(inbox));
  throw new LmctlError(
    "invalid",
    `Team '${inbox.name}' has no member "${name}": its members are ${namesOf(inbox).join(", ")}`,
    { hint: meant && `did you mean "${meant}"?` },
  );
}

export function meansEveryone(name: string): boolean {
  return name === EVERYONE || name.toLowerCase() === "all";
}

/** The names in `a, b,c`. */
export function splitNames(list: string): string[] {
  return list.split(",").map((name) => name.trim()).filter(Boolean);
}

/** Twelve hex digits, as lionagi's ids are. */
export function newId(): string {
  return crypto.randomUUID().slice(-12);
}

/** Now, as lionagi writes it. */
export function timestamp(): string {
  return new Date().toISOString().replace("Z", "+00:00");
}
