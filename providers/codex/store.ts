/** codex's own files: its settings, and `sessions/YYYY/MM/DD/rollout-<time>-<session id>.jsonl`. */
import { dirname, join } from "node:path";
import {
  contentText,
  lastFrom,
  modifiedAt,
  pathsUnder,
  pickFrom,
  textOfFile,
  timestampOf,
} from "../adapter/native_store.ts";
import type {
  Host,
  Json,
  ListedSession,
  Session,
  StoredRequest,
  TranscriptEntry,
} from "../contract.ts";
import { tokens } from "./usage.ts";

export function findRollout(id: string, host: Host): string | undefined {
  return rollouts(host).find((path) => path.endsWith(`-${id.toLowerCase()}.jsonl`));
}

export function observeModel(session: Session, host: Host): Promise<string | undefined> {
  return lastFrom(rowsOf(session, host), modelOf);
}

export function transcript(session: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(rowsOf(session, host), entryOf);
}

export function requests(session: Session, host: Host): AsyncIterable<StoredRequest> {
  return pickFrom(rowsOf(session, host), (row) => {
    const at = timestampOf(row);
    if (!at || row.string("type") !== "token_usage_record") return undefined;
    return { at, usage: tokens(row.at("payload.usage")), model: row.string("payload.model") };
  });
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  for (const path of rollouts(host)) {
    let id, title, model;
    for await (const row of host.readJsonLines(path)) {
      // The first row describes the session. A subagent's `source` is an object.
      if (!id && (row.string("payload.cwd") !== dir || !row.string("payload.source"))) break;
      id ??= row.string("payload.id");
      title ??= entryOf(row)?.text;
      model = modelOf(row) ?? model;
    }
    if (id) yield { id, updatedAt: modifiedAt(path), title, model };
  }
}

/** Whether the user's settings send requests elsewhere than to OpenAI. */
export function hasCustomEndpoint(env: Host["env"]): boolean {
  const settings = textOfFile(join(codexHome(env), "config.toml"));
  return /^\s*(openai_base_url\s*=|model_provider\s*=\s*["'](?!openai["']))/m.test(settings);
}

/** Whether any layer of codex's settings for a folder has rules for commands. */
export function hasRules(dir: string, { env }: Host): boolean {
  const layers = ["/etc/codex", codexHome(env)];
  for (let folder = dir, last = ""; folder !== last; last = folder, folder = dirname(folder)) {
    layers.push(join(folder, ".codex"));
  }
  return layers.some((layer) => !pathsUnder(join(layer, "rules")).next().done);
}

export function codexHome(env: Host["env"]): string {
  return env.CODEX_HOME || join(env.HOME ?? "", ".codex");
}

function rollouts({ env }: Host): IteratorObject<string> {
  return pathsUnder(join(codexHome(env), "sessions"), 3).filter((path) => path.endsWith(".jsonl"));
}

async function* rowsOf({ id }: Session, host: Host): AsyncGenerator<Json> {
  const path = findRollout(id, host);
  if (path) yield* host.readJsonLines(path);
}

function modelOf(row: Json): string | undefined {
  return row.string("type") === "turn_context" ? row.string("payload.model") : undefined;
}

const ROLES: Partial<Record<string, TranscriptEntry["role"]>> = {
  UserMessage: "user",
  AgentMessage: "assistant",
};

/** The `response_item` rows have the same messages, but mixed with context that codex injects. */
function entryOf(row: Json): TranscriptEntry | undefined {
  if (row.string("payload.type") !== "item_completed") return undefined;
  const role = ROLES[row.string("payload.item.type") ?? ""];
  return role && { role, text: contentText(row.at("payload.item.content")), at: timestampOf(row) };
}
