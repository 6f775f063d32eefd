/** qwen's own record of sessions: `projects/<folder>/chats/<session id>.jsonl`. */
import { basename, join } from "node:path";
import { isGoOnPrompt } from "../adapter/go_on_prompt.ts";
import { modifiedAt, pathsUnder, pickFrom, timestampOf } from "../adapter/native_store.ts";
import { sumUsage } from "../adapter/usage.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry, Usage } from "../contract.ts";

export async function observeModel(session: Session, host: Host): Promise<string | undefined> {
  return (await usageSince(0, session, host)).model;
}

export function transcript(session: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(rowsOf(session, host), entryOf);
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  const real = Deno.realPathSync(dir);
  for (const path of pathsUnder(chatsDir(dir, host)).filter((path) => path.endsWith(".jsonl"))) {
    let cwd, title, model;
    for await (const row of host.readJsonLines(path)) {
      cwd ??= row.string("cwd");
      title ??= entryOf(row)?.text;
      model = row.string("model") ?? model;
    }
    // The folder's name is lossy, so the rows decide.
    if (cwd !== real || title === undefined) continue;
    yield { id: basename(path, ".jsonl"), updatedAt: modifiedAt(path), title, model };
  }
}

/** What the stream lacks: the model that answered, the window, and qwen's own side requests. */
export class StoredUsage {
  usage: Usage = {};
  model?: string;
  #served?: string;

  add(row: Json): void {
    const event = row.at("systemPayload.uiEvent");
    if (isResponse(event)) {
      this.usage = { ...this.usage, ...sumUsage([this.usage, requestTokens(event)]) };
      if (!event.string("subagent_name")) this.#served = event.string("model");
    }
    // A request for a title or a summary has no such row after it.
    if (row.string("type") !== "assistant") return;
    this.model = this.#served;
    this.usage = { ...this.usage, contextWindow: row.number("contextWindowSize") };
  }
}

export async function usageSince(
  since: number,
  session: Session,
  host: Host,
): Promise<StoredUsage> {
  const stored = new StoredUsage();
  for await (const row of rowsOf(session, host)) {
    if ((timestampOf(row) ?? 0) >= since) stored.add(row);
  }
  return stored;
}

export function chatPath({ id, dir }: Session, host: Host): string {
  return join(chatsDir(dir, host), `${basename(id)}.jsonl`);
}

/** Whether a row is a message of the model's that calls no tool, as a turn's last one is. */
export function isReply(row: Json): boolean {
  return row.string("type") === "assistant" &&
    !row.list("message.parts").some((part) => part.at("functionCall").value);
}

/** The reply that a session ends with, if it came since then. */
export async function replySince(
  since: number,
  session: Session,
  host: Host,
): Promise<string | undefined> {
  let last: Json | undefined;
  for await (const row of rowsOf(session, host)) if (row.string("type") !== "system") last = row;
  const entry = last && isReply(last) ? entryOf(last) : undefined;
  return entry && (entry.at ?? 0) >= since ? entry.text : undefined;
}

function isResponse(event: Json): boolean {
  // The key has a dot in it, so it can't be part of a path.
  return new Map(event.entries()).get("event.name")?.string() === "qwen-code.api_response";
}

/** Some APIs count thinking in the output and some apart from it, but all have it in the total. */
function requestTokens(event: Json): Usage {
  const inputTokens = event.number("input_token_count") ?? 0;
  const rest = (event.number("total_token_count") ?? 0) - inputTokens;
  if (inputTokens === 0) return {};
  return {
    inputTokens,
    outputTokens: Math.max(rest, event.number("output_token_count") ?? 0),
    cacheReadTokens: event.number("cached_content_token_count"),
  };
}

function chatsDir(dir: string, { env }: Host): string {
  const home = env.QWEN_RUNTIME_DIR || env.QWEN_HOME || join(env.HOME ?? "", ".qwen");
  return join(home, "projects", Deno.realPathSync(dir).replace(/[^a-zA-Z0-9]/g, "-"), "chats");
}

function rowsOf(session: Session, host: Host): AsyncIterable<Json> {
  return host.readJsonLines(chatPath(session, host));
}

function entryOf(row: Json): TranscriptEntry | undefined {
  const role = row.string("type");
  if (role !== "user" && role !== "assistant") return undefined;
  const text = row.list("message.parts").filter((part) => !part.boolean("thought"))
    .flatMap((part) => part.string("text") ?? [])
    .filter((part) => !part.startsWith("<system-reminder>")).join("\n").trimEnd();
  return text && !isGoOnPrompt(text) ? { role, text, at: timestampOf(row) } : undefined;
}
