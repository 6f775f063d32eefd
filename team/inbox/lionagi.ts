/** lionagi's file format for a team, in and out. Fields that mean nothing here are kept. */
import { LmctlError } from "../error.ts";
import {
  addInboxMessage,
  type Filed,
  type InboxMessage,
  inboxMessageById,
  stampRead,
  threadOf,
} from "../store/inbox_messages.ts";
import { addInbox, addReader, inboxesWith } from "../store/inboxes.ts";
import type { Store } from "../store/store.ts";
import { EVERYONE, type Inbox, inboxById, meansEveryone, namesOf, splitNames } from "./inbox.ts";
import { isObject, type JsonObject, parseObject } from "./json_object.ts";
import { recipientsOf } from "./send.ts";

/** A file that was read and checked. */
export interface TeamFile {
  id: string;
  name: string;
  members: string[];
  createdAt: string;
  extra: JsonObject;
  messages: Omit<Filed, "seq">[];
}

export function exportInbox(store: Store, inbox: Inbox): object {
  return {
    id: inbox.id,
    name: inbox.name,
    members: namesOf(inbox),
    created_at: inbox.createdAt,
    ...JSON.parse(inbox.extraJson),
    messages: threadOf(store, inbox.id).map(messageJson),
  };
}

export function messageJson({ message, readBy }: Omit<Filed, "seq">): object {
  return { ...message, read_by: readBy };
}

/** Checks a whole file. `source` names it in errors. */
export function readTeamFile(text: string, source: string): TeamFile {
  const cannot = `Cannot import ${source}`;
  const { id, name, members, created_at, messages = [], ...extra } = parseObject(text, cannot);
  const need = needing(cannot);
  const team = {
    id: need("id", id, LINE),
    name: need("name", name, LINE),
    members: [...new Set(need("members", members, NAMES))],
    createdAt: need("created_at", created_at ?? "", TEXT),
  };
  const ids = new Set<string>();
  const read = need("messages", messages, OBJECTS).map((fields, i) => {
    const at = `${cannot}: message ${i + 1}`;
    const entry = readMessage({ ...fields, id: fields.id ?? `${team.id}-${i + 1}` }, at);
    if (ids.has(entry.message.id)) throw new LmctlError("invalid", `${at} repeats an earlier id`);
    ids.add(entry.message.id);
    return entry;
  });
  return { ...team, extra, messages: read };
}

/** Adds what the store lacks of a file, all or nothing. Gives how many messages that was. */
export function importInbox(store: Store, file: TeamFile): { inbox: Inbox; added: number } {
  const { id, name, createdAt } = file;
  return store.transaction(() => {
    if (inboxesWith(store, "id", id).length === 0) {
      const extraJson = JSON.stringify(file.extra);
      addInbox(store, { id, name, createdAt, extraJson, teamfile: null });
    }
    const before = inboxById(store, id);
    const known = new Set(namesOf(before));
    const newcomers = before.teamfile ? [] : file.members.filter((name) => !known.has(name));
    for (const name of newcomers) addReader(store, id, { name });

    const inbox = inboxById(store, id);
    for (const { message, readBy } of file.messages) {
      const seq = inboxMessageById(store, id, message.id)?.seq ??
        addInboxMessage(store, id, { message, readers: recipientsOf(inbox, message) });
      for (const [name, at] of Object.entries(readBy)) {
        const reader = inbox.members.find((member) => member.name === name) ?? { name };
        stampRead(store, reader, { seqs: [seq], at });
      }
    }
    const after = inboxById(store, id);
    return { inbox: after, added: after.messages - before.messages };
  });
}

/** In older files `to` may be a string, and `read_by` is a list that doesn't tell when. */
function readMessage({ read_by, ...fields }: JsonObject, at: string): Omit<Filed, "seq"> {
  const need = needing(at);
  const to = typeof fields.to === "string"
    ? splitNames(fields.to).map((name) => meansEveryone(name) ? EVERYONE : name)
    : fields.to;
  const reads = NAMES.is(read_by) ? Object.fromEntries(read_by.map((name) => [name, ""])) : read_by;
  need("from_op", fields.from_op ?? "", TEXT);
  const message: InboxMessage = {
    ...fields,
    id: need("id", fields.id, LINE),
    from: need("from", fields.from, TEXT),
    to: need("to", to, NAMES),
    content: need("content", fields.content, TEXT),
    timestamp: need("timestamp", fields.timestamp ?? "", TEXT),
  };
  return { message, readBy: need("read_by", reads ?? {}, READS) };
}

interface Shape<T> {
  name: string;
  is(value: unknown): value is T;
}

const TEXT: Shape<string> = { name: "a string", is: (value) => typeof value === "string" };
const LINE: Shape<string> = {
  name: "a string of one line",
  is: (value): value is string => TEXT.is(value) && /^[^\p{Cc}\p{Cs}]+$/u.test(value),
};
const NAMES: Shape<string[]> = {
  name: "a list of names",
  is: (value): value is string[] => Array.isArray(value) && value.every(LINE.is),
};
const OBJECTS: Shape<JsonObject[]> = {
  name: "a list of objects",
  is: (value): value is JsonObject[] => Array.isArray(value) && value.every(isObject),
};
const READS: Shape<Record<string, string>> = {
  name: "a list of names, or an object of names and times",
  is: (value): value is Record<string, string> =>
    isObject(value) && Object.values(value).every(TEXT.is),
};

function needing(at: string): <T>(key: string, value: unknown, shape: Shape<T>) => T {
  return (key, value, shape) => {
    if (shape.is(value)) return value;
    const problem = value === undefined ? "is missing" : `must be ${shape.name}`;
    throw new LmctlError("invalid", `${at}: "${key}" ${problem}`);
  };
}
