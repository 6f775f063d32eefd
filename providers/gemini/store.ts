/** gemini's own record of sessions: `tmp/<project>/chats/session-<time>-<start of id>.jsonl`. */
import { join } from "node:path";
import { readJsonFile } from "../adapter/json_file.ts";
import { contentText, modifiedAt, pathsUnder, timestampOf } from "../adapter/native_store.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";

export function geminiHome({ env }: Host): string {
  return join(env.GEMINI_CLI_HOME || env.HOME || "", ".gemini");
}

/** The store has the model that was asked for, with `auto` and aliases resolved. */
export async function observeModel(session: Session, host: Host): Promise<string | undefined> {
  return lastModel(await messagesOf(session, host));
}

export async function* transcript(session: Session, host: Host): AsyncGenerator<TranscriptEntry> {
  yield* entriesOf(await messagesOf(session, host));
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  const seen = new Set<string>();
  for (const path of chatFiles(dir, host)) {
    const { id, messages } = await readChat(path, host);
    const [first] = entriesOf(messages);
    if (!id || !first || seen.has(id)) continue;
    seen.add(id);
    yield { id, updatedAt: modifiedAt(path), title: first.text, model: lastModel(messages) };
  }
}

/** A session's messages, oldest first. Those of type `gemini` have one request's `tokens`. */
export async function messagesOf({ id, dir }: Session, host: Host): Promise<Json[]> {
  for (const path of chatFiles(dir, host)) {
    if (!path.endsWith(`-${id.slice(0, 8)}.jsonl`)) continue;
    const chat = await readChat(path, host);
    if (chat.id === id && entriesOf(chat.messages).length > 0) return chat.messages;
  }
  return [];
}

export function lastModel(messages: Json[]): string | undefined {
  return messages.findLast((message) => message.string("model"))?.string("model");
}

/** Newest first. */
function chatFiles(dir: string, host: Host): string[] {
  const home = geminiHome(host);
  const real = Deno.realPathSync(dir);
  const projects = readJsonFile(join(home, "projects.json"), host).entries("projects");
  const name = projects.find(([path]) => path === real)?.[1].string();
  if (!name) return [];
  return [...pathsUnder(join(home, "tmp", name, "chats"))].filter((path) =>
    path.endsWith(".jsonl")
  );
}

/** The file is a log of changes: a message's later row replaces its earlier one. */
async function readChat(path: string, host: Host): Promise<{ id?: string; messages: Json[] }> {
  let id: string | undefined;
  const messages = new Map<string | undefined, Json>();
  for await (const row of host.readJsonLines(path)) {
    id ??= row.string("sessionId");
    if (row.string("id")) messages.set(row.string("id"), row);
  }
  return { id, messages: [...messages.values()] };
}

/** Tool results and gemini's notes on the workspace are stored as the user's messages too. */
function entriesOf(messages: Json[]): TranscriptEntry[] {
  return messages.flatMap((message) => {
    const role = ROLES[message.string("type") ?? ""];
    const text = contentText(message.at("content"));
    const said = role && text && !/^(<session_context>|- \*\*Workspace Directories)/.test(text);
    return said ? { role, text, at: timestampOf(message) } : [];
  });
}

const ROLES: Partial<Record<string, TranscriptEntry["role"]>> = {
  user: "user",
  gemini: "assistant",
};
