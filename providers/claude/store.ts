/** claude's own record of sessions: `projects/<folder>/<session id>.jsonl`. */
import { basename, join } from "node:path";
import {
  contentText,
  lastFrom,
  modifiedAt,
  pathsUnder,
  pickFrom,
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
import { requestTokens } from "./result.ts";

export function observeModel(session: Session, host: Host): Promise<string | undefined> {
  return lastFrom(rowsOf(session, host), modelOf);
}

export function transcript(session: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(rowsOf(session, host), entryOf);
}

/** Subagents have files of their own, in a folder that is named for the session. */
export async function* requests(session: Session, host: Host): AsyncGenerator<StoredRequest> {
  const path = fileOf(session, host);
  if (!path) return;
  const subagents = join(path.replace(/\.jsonl$/, ""), "subagents");
  const files = [0, 1, 2].flatMap((depth) => [...pathsUnder(subagents, depth)]);
  // Each block of an answer has a row, and the last one has the final count.
  const byMessage = new Map<string | undefined, StoredRequest>();
  for (const file of [path, ...files.filter((file) => file.endsWith(".jsonl"))]) {
    for await (const row of host.readJsonLines(file)) {
      const [at, usage] = [timestampOf(row), requestTokens(row.at("message.usage"))];
      if (!at || !usage.inputTokens) continue;
      byMessage.set(row.string("message.id"), { at, usage, model: row.string("message.model") });
    }
  }
  yield* byMessage.values();
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  // The folder's name is lossy, and past 200 characters it ends in a hash, so the rows decide.
  const name = dir.replace(/[^a-zA-Z0-9]/g, "-").slice(0, 200);
  for (const project of pathsUnder(projectsDir(host))) {
    if (basename(project).slice(0, 200) !== name) continue;
    for (const path of pathsUnder(project).filter((path) => path.endsWith(".jsonl"))) {
      let cwd, title, model;
      for await (const row of host.readJsonLines(path)) {
        cwd ??= row.string("cwd");
        title ??= entryOf(row)?.text;
        model = modelOf(row) ?? model;
      }
      if (cwd !== dir || title === undefined) continue;
      yield { id: basename(path, ".jsonl"), updatedAt: modifiedAt(path), title, model };
    }
  }
}

function projectsDir({ env }: Host): string {
  return join(env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude"), "projects");
}

/** A session stays under the folder where it began, wherever it is resumed. */
function fileOf({ id }: Session, host: Host): string | undefined {
  return pathsUnder(projectsDir(host), 1).find((path) => basename(path) === `${id}.jsonl`);
}

async function* rowsOf(session: Session, host: Host): AsyncGenerator<Json> {
  const path = fileOf(session, host);
  if (path) yield* host.readJsonLines(path);
}

function modelOf(row: Json): string | undefined {
  const model = row.string("message.model");
  return model === "<synthetic>" || row.boolean("isSidechain") ? undefined : model;
}

/** Rows that have a speaker's type, but that nobody in the conversation said. */
const INJECTED = ["isSidechain", "isMeta", "isCompactSummary"];

function entryOf(row: Json): TranscriptEntry | undefined {
  const role = row.string("type");
  if (role !== "user" && role !== "assistant") return undefined;
  if (INJECTED.some((flag) => row.boolean(flag))) return undefined;
  if (role === "assistant" && row.string("message.model") === "<synthetic>") return undefined;
  const text = contentText(row.at("message.content"));
  // Slash commands typed in the interface, and their output, are stored as tagged user rows.
  if (!text || role === "user" && /^<(local-)?command-/.test(text)) return undefined;
  return { role, text, at: timestampOf(row) };
}
