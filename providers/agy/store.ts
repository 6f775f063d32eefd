/** What agy keeps of its sessions in readable form. Its database is undocumented. */
import { basename, join } from "node:path";
import { readJsonFile } from "../adapter/json_file.ts";
import type { Host, ListedSession, Session, TranscriptEntry } from "../contract.ts";

export async function* transcript({ id }: Session, host: Host): AsyncGenerator<TranscriptEntry> {
  const logs = join(agyHome(host), "brain", basename(id), ".system_generated", "logs");
  for await (const row of host.readJsonLines(join(logs, "transcript.jsonl"))) {
    const role = ROLES[row.string("type") ?? ""];
    const content = row.string("content");
    if (!role || !content) continue;
    // What was typed is wrapped in a tag, with agy's own notes after it.
    const text = /^<USER_REQUEST>\n?(.*?)\n?<\/USER_REQUEST>/s.exec(content)?.[1] ?? content;
    yield { role, text, at: Date.parse(row.string("created_at") ?? "") || undefined };
  }
}

/** Only the latest session of each folder is on record. */
export async function* listSessions(dir: string, host: Host): AsyncGenerator<ListedSession> {
  const latest = readJsonFile(join(agyHome(host), "cache", "last_conversations.json"), host);
  const id = new Map(latest.entries()).get(Deno.realPathSync(dir))?.string();
  if (!id) return;
  const entries = await Array.fromAsync(transcript({ id, dir }, host));
  yield { id, title: entries.at(0)?.text, updatedAt: entries.at(-1)?.at };
}

const ROLES: Partial<Record<string, TranscriptEntry["role"]>> = {
  USER_INPUT: "user",
  PLANNER_RESPONSE: "assistant",
};

function agyHome({ env }: Host): string {
  return join(env.ANTIGRAVITY_GEMINI_DIR || join(env.HOME ?? "", ".gemini"), "antigravity-cli");
}
