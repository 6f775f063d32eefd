/** dsh's own record of sessions: `sessions/<folder>/<session id>/session.jsonl.zstd`. */
import { basename, dirname, join } from "node:path";
import { lastFrom, modifiedAt, pathsUnder, pickFrom } from "../adapter/native_store.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";

/** The provider that a model name without one goes to. */
export const OWN_PROVIDER = "deepseek-official";

export function observeModel(session: Session, host: Host): Promise<string | undefined> {
  return lastFrom(rowsOf(session, host), modelOf);
}

export function transcript(session: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(rowsOf(session, host), entryOf);
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  for (const path of logs(host)) {
    let id, title, model;
    for await (const row of readLog(path, host)) {
      // The first row describes the session.
      if (!id && (row.string("cwd") !== dir || row.string("origin") === "subagent")) break;
      id ??= row.string("id");
      title ??= entryOf(row)?.text;
      model = modelOf(row) ?? model;
    }
    if (id) yield { id, updatedAt: modifiedAt(path), title, model };
  }
}

/** The model that an event's message came from, spelled as `model=` takes it. */
export function modelOf(event: Json): string | undefined {
  const source = event.at("data.message.source");
  const [provider, model] = [source.string("provider"), source.string("model")];
  return !model || provider === OWN_PROVIDER ? model : `${provider}/${model}`;
}

/** A message's text, without its reasoning. */
export function textOf(message: Json): string {
  const blocks = message.list("content").filter((block) => block.string("type") === "text");
  return blocks.map((block) => block.string("text")).join("");
}

function logs({ env }: Host): IteratorObject<string> {
  const root = join(env.DSH_HOME || join(env.HOME ?? "", ".dsh"), "sessions");
  return pathsUnder(root, 2).filter((path) => /^session\.jsonl(\.zstd)?$/.test(basename(path)));
}

async function* rowsOf({ id }: Session, host: Host): AsyncGenerator<Json> {
  const path = logs(host).find((path) => basename(dirname(path)) === id);
  if (path) yield* readLog(path, host);
}

/** Each append is a frame of its own, and one call decompresses one frame. */
async function* readLog(path: string, host: Host): AsyncGenerator<Json> {
  if (!path.endsWith(".zstd")) return yield* host.readJsonLines(path);
  const { createZstdDecompress } = await import("node:zlib");
  for (let rest = Deno.readFileSync(path); rest.length > 0;) {
    const frame = createZstdDecompress().end(rest);
    // The last frame may still be half written.
    const text = await new Response(ReadableStream.from(frame)).text().catch(() => "");
    if (!text) return;
    yield* text.split("\n").filter(Boolean).map(host.parseJson);
    rest = rest.subarray(frame.bytesWritten);
  }
}

function entryOf(event: Json): TranscriptEntry | undefined {
  const [type, at] = [event.string("type"), event.number("time")];
  if (type === "user/message" && event.string("data.source.kind") === "user") {
    return { role: "user", text: textOf(event.at("data")), at };
  }
  const text = type === "assistant/message" && textOf(event.at("data.message"));
  return text ? { role: "assistant", text, at } : undefined;
}
