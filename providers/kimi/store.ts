/** kimi's own record of sessions: an index, and `agents/<agent>/wire.jsonl` in each one's folder. */
import { basename, join } from "node:path";
import {
  contentText,
  lastFrom,
  modifiedAt,
  pathsUnder,
  pickFrom,
} from "../adapter/native_store.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";

/** kimi's alias for the model that `KIMI_MODEL_NAME` sets up. */
export const ENV_MODEL = "__kimi_env_model__";

/** The logs of a session's agents, subagents included. */
export function logsOf(id: string, host: Host): string[] {
  const sessions = pathsUnder(join(kimiHome(host), "sessions"), 1);
  const folder = sessions.find((path) => basename(path) === id);
  return folder ? [...pathsUnder(join(folder, "agents"), 1)].filter(isLog) : [];
}

export function isMainLog(path: string): boolean {
  return path.endsWith("/main/wire.jsonl");
}

/** The folder where a session began. */
export async function folderOf(id: string, host: Host): Promise<string | undefined> {
  const rows = await Array.fromAsync(index(host));
  return rows.findLast((row) => row.string("sessionId") === id)?.string("workDir");
}

export function observeModel({ id }: Session, host: Host): Promise<string | undefined> {
  return lastFrom(rowsOf(id, host), modelOf);
}

export function transcript({ id }: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(rowsOf(id, host), entryOf);
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  for await (const listed of index(host)) {
    const id = listed.string("sessionId");
    const log = id && listed.string("workDir") === dir && logsOf(id, host).find(isMainLog);
    if (!log) continue;
    let title, model;
    for await (const row of host.readJsonLines(log)) {
      title ??= entryOf(row)?.text;
      model = modelOf(row) ?? model;
    }
    if (title !== undefined) yield { id, updatedAt: modifiedAt(log), title, model };
  }
}

/** The model that a request row names, spelled as `model=` takes it. */
export function modelOf(row: Json): string | undefined {
  if (row.string("type") !== "llm.request") return undefined;
  const alias = row.string("modelAlias");
  return alias === ENV_MODEL ? row.string("model") : alias;
}

export function kimiHome({ env }: Host): string {
  return env.KIMI_CODE_HOME || join(env.HOME ?? "", ".kimi-code");
}

function index(host: Host): AsyncIterable<Json> {
  return host.readJsonLines(join(kimiHome(host), "session_index.jsonl"));
}

function isLog(path: string): boolean {
  return basename(path) === "wire.jsonl";
}

async function* rowsOf(id: string, host: Host): AsyncGenerator<Json> {
  const log = logsOf(id, host).find(isMainLog);
  if (log) yield* host.readJsonLines(log);
}

function entryOf(row: Json): TranscriptEntry | undefined {
  const at = row.number("time");
  if (row.string("type") === "turn.prompt" && row.string("origin.kind") === "user") {
    return { role: "user", text: contentText(row.at("input")), at };
  }
  const text = row.string("event.type") === "content.part" && row.string("event.part.text");
  return text ? { role: "assistant", text, at } : undefined;
}
