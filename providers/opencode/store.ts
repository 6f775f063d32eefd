/** Reads sessions through the CLI's own commands: its database also holds the user's logins. */
import type { Host, Json, ListedSession, Session, TranscriptEntry } from "../contract.ts";
import { ask, jsonIn } from "./ask.ts";

/** The store has the model that was asked for, never the name that the server answered with. */
export async function observeModel(session: Session, host: Host): Promise<string | undefined> {
  const last = (await exported(session, host))?.list("messages")
    .findLast((message) => message.string("info.modelID"));
  return last && `${last.string("info.providerID")}/${last.string("info.modelID")}`;
}

export async function* transcript(session: Session, host: Host): AsyncGenerator<TranscriptEntry> {
  for (const message of (await exported(session, host))?.list("messages") ?? []) {
    const role = message.string("info.role");
    const text = message.list("parts")
      .filter((part) => part.string("type") === "text" && !part.boolean("synthetic"))
      .map((part) => part.string("text")).join("\n");
    if (!text || message.boolean("info.summary") || role !== "user" && role !== "assistant") {
      continue;
    }
    yield { role, text, at: message.number("info.time.created") };
  }
}

export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  const real = Deno.realPathSync(dir);
  const { code, stdout, stderr } = await ask(host, ["session", "list", "--format=json"]);
  if (code !== 0) throw new Error(stderr);
  // The list covers the whole repository or, outside one, every such folder.
  for (const session of host.parseJson(jsonIn(stdout)).list()) {
    const id = session.string("id");
    if (!id || session.string("directory") !== real) continue;
    yield { id, updatedAt: session.number("updated"), title: session.string("title") };
  }
}

/** A session's `info` and `messages`, or undefined if there is no such session. */
export async function exported(session: Session, host: Host): Promise<Json | undefined> {
  // Anything else could be read as a flag.
  if (!/^ses_\w+$/.test(session.id)) return undefined;
  const { stdout, stderr } = await ask(host, ["export", session.id]);
  const json = host.parseJson(jsonIn(stdout));
  if (json.string("info.id")) return json;
  if (/not found/i.test(stderr)) return undefined;
  throw new Error(`Cannot export the session: ${stderr}`);
}
