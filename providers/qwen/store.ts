/** qwen's own record of sessions: `projects/<folder>/chats/<session id>.jsonl`. */
import { basename, join } from "node:path";
import { sumUsage } from "../adapter/message_stream.ts";
import { modifiedAt, pathsUnder, pickFrom, timestampOf } from "../adapter/native_store.ts";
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
export async function usageSince(
  since: number,
  session: Session,
  host: Host,
): Promise<{ usage: Usage; model?: string }> {
  const requests: Usage[] = [];
  let served, model, contextWindow;
  for await (const row of rowsOf(session, host)) {
    if ((timestampOf(row) ?? 0) < since) continue;
    const event = row.at("systemPayload.uiEvent");
    if (isResponse(event)) {
      requests.push(requestTokens(event));
      if (!event.string("subagent_name")) served = event.string("model");
    }
    // A request for a title or a summary has no such row after it.
    if (row.string("type") !== "assistant") continue;
    model = served;
    contextWindow = row.number("contextWindowSize");
  }
  return { usage: { ...sumUsage(requests), contextWindow }, model };
}

/** The reply that a session ends with, if it came since then. */
export async function replySince(
  since: number,
  session: Session,
  host: Host,
): Promise<string | undefined> {
  let last: Json | undefined;
  for await (const row of rowsOf(session, host)) if (row.string("type") !== "system") last = row;
  if (!last || last.list("message.parts").some((part) => part.at("functionCall").value)) return;
  const entry = entryOf(last);
  return entry?.role === "assistant" && (entry.at ?? 0) >= since ? entry.text : undefined;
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

function rowsOf({ id, dir }: Session, host: Host): AsyncIterable<Json> {
  return host.readJsonLines(join(chatsDir(dir, host), `${basename(id)}.jsonl`));
}

function entryOf(row: Json): TranscriptEntry | undefined {
  const role = row.string("type");
  if (role !== "user" && role !== "assistant") return undefined;
  const text = row.list("message.parts").filter((part) => !part.boolean("thought"))
    .flatMap((part) => part.string("text") ?? [])
    .filter((part) => !part.startsWith("<system-reminder>")).join("\n").trimEnd();
  return text ? { role, text, at: timestampOf(row) } : undefined;
}
