/** hermes's own record of sessions: the SQLite database `state.db` of the profile in use. */
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pathsUnder } from "../adapter/native_store.ts";
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";

/** The model in the output is the one asked for, which a fallback may have replaced. */
export function observeModel({ id }: Session, host: Host): string | undefined {
  return query(host, "SELECT model FROM sessions WHERE id = ?", id)[0]?.string("model");
}

export async function* transcript({ id }: Session, host: Host): AsyncGenerator<TranscriptEntry> {
  const messages = `SELECT role, content, timestamp FROM messages
    WHERE session_id = ? AND active = 1 AND role IN ('user', 'assistant') ORDER BY id`;
  for (const row of query(host, messages, id)) {
    const text = row.string("content");
    const role = row.string("role") === "user" ? "user" : "assistant";
    if (text) yield { role, text, at: milliseconds(row.number("timestamp")) };
  }
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  const sessions = `SELECT id, title, model,
      (SELECT MAX(timestamp) FROM messages WHERE session_id = sessions.id) AS updated
    FROM sessions WHERE cwd = ? AND source != 'subagent' AND end_reason IS NOT 'compression'`;
  for (const row of query(host, sessions, dir)) {
    const [id, title, model] = ["id", "title", "model"].map((column) => row.string(column));
    if (id) yield { id, title, model, updatedAt: milliseconds(row.number("updated")) };
  }
}

/** A user who keeps sessions in PostgreSQL has no such file, and so no rows. */
function query(host: Host, sql: string, value: string): Json[] {
  const path = fileIn(profileFolder(host), "state.db");
  if (!path) return [];
  using database = new DatabaseSync(path, { readOnly: true, timeout: 5000 });
  return host.parseJson(JSON.stringify(database.prepare(sql).all(value))).list();
}

function profileFolder({ env }: Host): string {
  const root = env.HERMES_HOME || join(env.HOME ?? "", ".hermes");
  const choice = basename(dirname(root)) !== "profiles" && fileIn(root, "active_profile");
  const profile = choice && Deno.readTextFileSync(choice).trim();
  return profile && profile !== "default" ? join(root, "profiles", profile) : root;
}

function fileIn(folder: string, name: string): string | undefined {
  return pathsUnder(folder).find((path) => basename(path) === name);
}

function milliseconds(seconds: number | undefined): number | undefined {
  return seconds && Math.round(seconds * 1000);
}
