/** pi's own record of sessions: `sessions/<folder>/<time>_<session id>.jsonl`. */
import { dirname, join } from "node:path";
import { isGoOnPrompt } from "../adapter/go_on_prompt.ts";
import {
  contentText,
  lastFrom,
  modifiedAt,
  pathsUnder,
  pickFrom,
  timestampOf,
} from "../adapter/native_store.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";

/** A session's file. The memo names it, since the user's settings can put it anywhere. */
export function findSession({ id, memo }: Session, host: Host): string | undefined {
  return [...memo ? pathsUnder(dirname(memo)) : [], ...sessionFiles(host)]
    .find((path) => path.endsWith(`_${id}.jsonl`));
}

export function observeModel(session: Session, host: Host): Promise<string | undefined> {
  return lastFrom(rowsOf(session, host), modelOf);
}

export function transcript(session: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(rowsOf(session, host), entryOf);
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  for (const path of sessionFiles(host)) {
    let id, title, model;
    for await (const row of host.readJsonLines(path)) {
      if (!id && row.string("cwd") !== dir) break;
      id ??= row.string("id");
      title ??= entryOf(row)?.text;
      model = modelOf(row) ?? model;
    }
    if (id) yield { id, updatedAt: modifiedAt(path), title, model };
  }
}

/** The model that answered in a streamed or stored row, spelled as `--model` takes it. */
export function modelOf(row: Json): string | undefined {
  const name = row.string("message.responseModel") ?? row.string("message.model");
  return name && `${row.string("message.provider")}/${name}`;
}

function sessionFiles({ env }: Host): string[] {
  const agentDir = env.PI_CODING_AGENT_DIR || join(env.HOME ?? "", ".pi", "agent");
  const own = env.PI_CODING_AGENT_SESSION_DIR;
  const paths = own ? pathsUnder(own) : pathsUnder(join(agentDir, "sessions"), 1);
  return [...paths].filter((path) => path.endsWith(".jsonl"));
}

async function* rowsOf(session: Session, host: Host): AsyncGenerator<Json> {
  const path = findSession(session, host);
  if (path) yield* host.readJsonLines(path);
}

function entryOf(row: Json): TranscriptEntry | undefined {
  const [role, text] = [row.string("message.role"), contentText(row.at("message.content"))];
  if (!text || isGoOnPrompt(text) || role !== "user" && role !== "assistant") return undefined;
  return { role, text, at: timestampOf(row) };
}
