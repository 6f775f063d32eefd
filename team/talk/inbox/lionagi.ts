/** lionagi's file format for a team, in and out. Fields that mean nothing here are kept. */
import { LmctlError } from "../../error.ts";
import { isObject, type JsonObject, parseObject } from "../../json.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  addInbox,
  addInboxMessage,
  addReader,
  inBatches,
  inboxesWith,
  type InboxMessage,
  inboxMessageById,
  stampRead,
  type Store,
  threadOf,
} from "../../base/store/mod.ts";
import {
  EVERYONE,
  type Inbox,
  inboxById,
  meansEveryone,
  MOST_MEMBERS,
  namesOf,
  splitNames,
  type ThreadEntry,
} from "./inbox.ts";
import { recipientsOf } from "./send.ts";

/** A file that was read and checked. */
export interface TeamFile {
  id: string;
  name: string;
  members: string[];
  createdAt: string;
  extra: JsonObject;
  messages: ThreadEntry[];
}

const MESSAGES_A_STEP = 50;

export function exportInbox({ runtime: { store } }: Caller, inbox: Inbox): object {
  return {
    id: inbox.id,
    name: inbox.name,
    members: namesOf(inbox),
    created_at: inbox.createdAt,
    ...JSON.parse(inbox.extraJson),
    messages: threadOf(store, inbox.id).map(messageJson),
  };
}

export function messageJson({ message, readBy }: ThreadEntry): object {
  return { ...message, read_by: readBy };
}

/** Checks a whole file. `source` names it in errors. */
export function readTeamFile(text: string, source: string): TeamFile {
  const cannot = `Cannot import ${source}`;
  const { id, name, members, created_at, messages = [], ...extra } = parseObject(text, cannot);
  const need = fieldChecker(cannot);
  const team = {
    id: need("id", id, LINE),
    name: need("name", name, LINE),
    members: [...new Set(need("members", members, NAMES))],
    createdAt: need("created_at", created_at ?? "", TEXT),
  };
  if (team.members.length > MOST_MEMBERS) {
    throw new LmctlError("invalid", `${cannot}: a team has at most ${MOST_MEMBERS} members`);
  }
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

/**
 * Adds what the store lacks of a file, and gives how many messages that was. Others can write
 * meanwhile. If it is cut off, the thread has the file's first messages, and a rerun adds the rest.
 */
export async function importInbox(
  caller: Caller,
  file: TeamFile,
): Promise<{ inbox: Inbox; added: number }> {
  const { store } = caller.runtime;
  const added = await inBatches({ store, signal: caller.signal }, importSteps(store, file));
  return { inbox: inboxById(store, file.id), added };
}

/** Each step reads the inbox again, as it may have changed since the last. */
function* importSteps(store: Store, file: TeamFile): Generator<number> {
  const { id, name, createdAt, members, messages } = file;
  if (inboxesWith(store, "id", id).length === 0) {
    addInbox(store, { id, name, createdAt, extraJson: JSON.stringify(file.extra), teamfile: null });
  }
  for (const name of members) {
    const inbox = inboxById(store, id);
    if (!inbox.teamfile && !namesOf(inbox).includes(name)) addReader(store, id, { name });
    yield 0;
  }
  for (let start = 0; start < messages.length; start += MESSAGES_A_STEP) {
    const inbox = inboxById(store, id);
    for (const { message, readBy } of messages.slice(start, start + MESSAGES_A_STEP)) {
      const seq = inboxMessageById(store, id, message.id)?.seq ??
        addInboxMessage(store, id, { message, readers: recipientsOf(inbox, message) });
      for (const [name, at] of Object.entries(readBy)) {
        const reader = inbox.members.find((member) => member.name === name) ?? { name };
        stampRead(store, reader, { seqs: [seq], at });
      }
    }
    yield inboxById(store, id).messages - inbox.messages;
  }
}

/** In older files `to` may be a string, and `read_by` is a list that doesn't tell when. */
function readMessage(
  { read_by, ...fields }: JsonObject,
  at: string,
): ThreadEntry {
  const need = fieldChecker(at);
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

/** Gives a function that returns a field's value if it has its shape, and otherwise throws. */
function fieldChecker(at: string): <T>(key: string, value: unknown, shape: Shape<T>) => T {
  return (key, value, shape) => {
    if (shape.is(value)) return value;
    const problem = value === undefined ? "is missing" : `must be ${shape.name}`;
    throw new LmctlError("invalid", `${at}: "${key}" ${problem}`);
  };
}
