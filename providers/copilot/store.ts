/** copilot's own record of sessions: `session-state/<session id>/events.jsonl`. */
import { basename, join } from "node:path";
import { isGoOnPrompt } from "../adapter/go_on_prompt.ts";
import {
  lastFrom,
  modifiedAt,
  pathsUnder,
  pickFrom,
  timestampOf,
} from "../adapter/native_store.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";

export function logPath(id: string, host: Host): string {
  return join(sessionsDir(host), id, "events.jsonl");
}

export function observeModel({ id }: Session, host: Host): Promise<string | undefined> {
  return lastFrom(host.readJsonLines(logPath(id, host)), modelOf);
}

export function transcript({ id }: Session, host: Host): AsyncIterable<TranscriptEntry> {
  return pickFrom(host.readJsonLines(logPath(id, host)), entryOf);
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  for (const folder of pathsUnder(sessionsDir(host))) {
    if (!Deno.statSync(folder).isDirectory) continue;
    const id = basename(folder);
    let cwd, title, model;
    for await (const row of host.readJsonLines(logPath(id, host))) {
      cwd ??= row.string("data.context.cwd");
      if (cwd !== dir) break;
      title ??= entryOf(row)?.text;
      model = modelOf(row) ?? model;
    }
    if (title !== undefined) yield { id, updatedAt: modifiedAt(logPath(id, host)), title, model };
  }
}

/** Whether an event, streamed or stored, is a subagent's. */
export function fromSubagent(row: Json): boolean {
  return Boolean(row.string("agentId") ?? row.string("data.parentToolCallId"));
}

function sessionsDir({ env }: Host): string {
  return join(env.COPILOT_HOME || join(env.HOME ?? "", ".copilot"), "session-state");
}

function modelOf(row: Json): string | undefined {
  return entryOf(row)?.role === "assistant" ? row.string("data.model") : undefined;
}

const ROLES: Partial<Record<string, TranscriptEntry["role"]>> = {
  "user.message": "user",
  "assistant.message": "assistant",
};

function entryOf(row: Json): TranscriptEntry | undefined {
  const [role, text] = [ROLES[row.string("type") ?? ""], row.string("data.content")];
  if (!role || !text || fromSubagent(row) || isGoOnPrompt(text)) return undefined;
  return { role, text, at: timestampOf(row) };
}
