/**
 * Stands in for `hermes chat --format stream-json`, following hermes's public source: its flags,
 * its output, its failures and its `state.db`. It replies with the number of earlier messages, and
 * acts on a message's `!shell COMMAND`, `!compress`, `!partial` and `!401` lines.
 */
import { DatabaseSync } from "node:sqlite";
import { parseArgs } from "node:util";

const takeValues = ["query-file", "format", "in", "resume", "model", "reasoning"];
const { values: flags, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    ...Object.fromEntries(takeValues.map((name) => [name, { type: "string" }])),
    yolo: { type: "boolean" },
  },
});
if (`${positionals} ${flags["query-file"]} ${flags.format}` !== "chat - stream-json") Deno.exit(2);

const env = Deno.env.toObject();
const home = `${env.HOME}/.hermes`;
Deno.mkdirSync(home, { recursive: true });
const text = await new Response(Deno.stdin.readable).text();
Deno.writeTextFileSync(`${home}/last_run.json`, JSON.stringify({ flags, env, text }));
const db = new DatabaseSync(`${home}/state.db`);
db.exec(`PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, source TEXT NOT NULL, model TEXT,
    parent_session_id TEXT, end_reason TEXT, title TEXT, cwd TEXT);
  CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT,
    role TEXT NOT NULL, content TEXT, timestamp REAL NOT NULL, active INTEGER DEFAULT 1)`);

const newId = () => `20260101_120000_${crypto.randomUUID().slice(0, 6)}`;
let id = flags.resume ?? newId();
const emit = (event) => console.log(JSON.stringify({ ...event, timestamp: Date.now() }));

function finish(exit_code: number, fields): never {
  const tokens = { input: 0, output: 0, total: 0, cache_read: 0, cache_write: 0 };
  emit({ type: "result", session_id: id, exit_code, text: "", tokens, ...fields });
  console.error(`\nsession_id: ${id}`);
  Deno.exit(exit_code);
}

function create(parent: string | null) {
  db.prepare("INSERT INTO sessions VALUES (?, 'cli', ?, ?, NULL, NULL, ?)")
    .run(id, flags.model ?? "vendor/fallback-1", parent, flags.in);
}

function store(role: string, content: string) {
  db.prepare("INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)")
    .run(id, role, content, Date.now() / 1000);
}

async function shell(command: string) {
  emit({ type: "tool_use", name: "terminal", input: { command } });
  const blocked = command.startsWith("rm -r") && !flags.yolo;
  const ran = !blocked && await new Deno.Command("sh", { args: ["-c", command] }).output();
  const said = ran ? new TextDecoder().decode(ran.stdout) : "";
  const error = blocked ? '"BLOCKED: Command flagged as dangerous (recursive delete)"' : null;
  const output = `{"output": ${JSON.stringify(said)}, "exit_code": -1, "error": ${error}}`;
  emit({ type: "tool_result", name: "terminal", output, is_error: blocked });
  return said;
}

emit({ type: "system", subtype: "init", model: flags.model ?? "vendor/default-1", session_id: id });
const noStart = { error: "credentials or agent init failed" };
if (!env.OPENROUTER_API_KEY) {
  console.log("\nNo inference provider is configured.");
  finish(1, noStart);
}
if (flags.resume && !db.prepare("SELECT 1 FROM sessions WHERE id = ?").get(id)) {
  console.error(`Session not found: ${id}`);
  finish(1, noStart);
}
if (!flags.resume) create(null);
const { count } = db.prepare("SELECT COUNT(*) AS count FROM messages WHERE session_id = ?").get(id);
if (flags.resume && !count) {
  console.error(`Session ${id} found but has no messages. Starting fresh.`);
}

store("user", text);
if (/^!401/m.test(text)) finish(1, { error: "HTTP 401: User not found." });
if (/^!partial/m.test(text)) finish(1, { text: "half of an answer" });
if (/^!compress/m.test(text)) {
  const parent = id;
  id = newId();
  create(parent);
  db.prepare("UPDATE sessions SET end_reason = 'compression' WHERE id = ?").run(parent);
  store("user", "a summary");
}
const command = text.match(/^!shell (.*)/m)?.[1];
const reply = command && await shell(command) || `${count} earlier`;
for (const piece of [reply.slice(0, 2), reply.slice(2)]) emit({ type: "text", text: piece });
store("assistant", reply);
finish(0, {
  text: reply,
  tokens: { input: 80, output: 7, total: 107, cache_read: 20, cache_write: 0 },
});
