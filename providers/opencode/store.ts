/**
 * Reads sessions from the CLI's database, and nothing else in it. Its `export` command is no use:
 * it exits before a pipe has taken a long session.
 */
import { dirname, join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pathsUnder } from "../adapter/native_store.ts";
import type { Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";
import type { Cli } from "./dialect.ts";

/** The store has the model that was asked for, never the name that the server answered with. */
export function observeModel(session: Session, cli: Cli): string | undefined {
  const last = messagesSince(0, session.id, cli).findLast(({ own, info }) =>
    own && info.string("modelID")
  )?.info;
  return last && `${last.string("providerID")}/${last.string("modelID")}`;
}

export async function* transcript(session: Session, cli: Cli): AsyncGenerator<TranscriptEntry> {
  for (const { id, own, info } of messagesSince(0, session.id, cli)) {
    const role = info.string("role");
    if (!own || info.boolean("summary") || role !== "user" && role !== "assistant") continue;
    const text = textOf(id, cli);
    if (text) yield { role, text, at: info.number("time.created") };
  }
}

export async function* listSessions(dir: string, cli: Cli): AsyncGenerator<ListedSession> {
  const sql = `SELECT id, title, time_updated FROM session
    WHERE directory = ? AND parent_id IS NULL`;
  for (const row of query(cli, sql, [Deno.realPathSync(dir)])) {
    yield { id: String(row.id), title: String(row.title), updatedAt: Number(row.time_updated) };
  }
}

/** Where a session began, if the store has it. */
export function folderOf(id: string, cli: Cli): string | undefined {
  return query(cli, "SELECT directory FROM session WHERE id = ?", [id])[0]?.directory?.toString();
}

/** A session's `own` messages and its subagents', oldest first. */
export function messagesSince(
  since: number,
  sessionId: string,
  cli: Cli,
): { id: string; own: boolean; info: Json }[] {
  const sql = `SELECT id, session_id, data FROM message
    WHERE session_id IN (SELECT id FROM session WHERE ? IN (id, parent_id)) AND time_created >= ?
    ORDER BY time_created, id`;
  return query(cli, sql, [sessionId, since]).map((row) => ({
    id: String(row.id),
    own: row.session_id === sessionId,
    info: cli.host.parseJson(String(row.data)),
  }));
}

export function textOf(messageId: string, cli: Cli): string {
  const sql = `SELECT data ->> 'text' AS text FROM part
    WHERE message_id = ? AND data ->> 'type' = 'text' AND data ->> 'synthetic' IS NOT 1 ORDER BY id`;
  return query(cli, sql, [messageId]).map((row) => row.text).join("\n\n");
}

/** The databases that exist. Each release channel has its own. */
export function databases({ dialect, host: { env } }: Cli): string[] {
  const home = join(env.XDG_DATA_HOME || join(env.HOME ?? "", ".local", "share"), dialect.command);
  const chosen = env.OPENCODE_DB && resolve(home, env.OPENCODE_DB);
  return chosen
    ? [...pathsUnder(dirname(chosen))].filter((path) => path === chosen)
    : [...pathsUnder(home)].filter((path) => /\/(opencode|lmplayer)[^/]*\.db$/.test(path));
}

function query(cli: Cli, sql: string, values: (string | number)[]) {
  return databases(cli).flatMap((path) => {
    using database = new DatabaseSync(path, { readOnly: true, timeout: 5000 });
    return database.prepare(sql).all(...values);
  });
}
