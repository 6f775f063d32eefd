/** Stands in for `lmplayer`, going by its source and its documents. */
import { dirname, join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { parseArgs } from "node:util";
import * as parts from "./program_parts.ts";

const { print, read, write } = parts;
const STRINGS = ["format", "dir", "log-level", "variant", "model", "agent", "session", "title"];
const { values: flags, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    ...Object.fromEntries(STRINGS.map((name) => [name, { type: "string" }])),
    ...Object.fromEntries(["print-logs", "auto", "verbose"].map((n) => [n, { type: "boolean" }])),
  },
});
const config = JSON.parse(Deno.env.get("OPENCODE_CONFIG_CONTENT") ?? "{}");
const home = join(parts.HOME, ".local", "share", "lmplayer");
Deno.mkdirSync(home, { recursive: true });
const store = new DatabaseSync(join(home, "opencode.db"));
store.exec(`CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, title, time_updated);
  CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
  CREATE TABLE IF NOT EXISTS part (id, message_id, data)`);
const insert = (table, ...row) =>
  store.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(...row);
const show = (value) => console.log(JSON.stringify(value, null, 2));

const commands = {
  run,
  debug: () => show({ name: positionals[2], permission: rulesOf(positionals[2]) }),
  models() {
    console.log("acme/m1");
    show({ id: "m1", variants: { high: {} } });
  },
};
await commands[positionals[0]]();
Deno.exit();

async function run() {
  const id = flags.session ?? `ses_${crypto.randomUUID().replaceAll("-", "")}`;
  if (!flags.session) insert("session", id, null, flags.dir, flags.title, Date.now());
  if (!store.prepare("SELECT 1 FROM session WHERE id = ?").get(id)) {
    console.error("\x1b[91mError: \x1b[0mSession not found");
    Deno.exit(1);
  }
  const save = (info, text = "") => {
    const [messageId, created] = [`msg_${Date.now()}_${performance.now()}`, Date.now()];
    insert("message", messageId, id, created, JSON.stringify({ ...info, time: { created } }));
    insert("part", messageId, messageId, JSON.stringify({ type: "text", text }));
  };
  const emit = (type, data) => print({ type, timestamp: Date.now(), sessionID: id, ...data });
  const fail = (error) => {
    emit("error", { error });
    Deno.exit(1);
  };
  const prompt = await new Response(Deno.stdin.readable).text();
  if (parts.signedOut) fail({ name: "APIError", data: { message: "Bad key", statusCode: 401 } });
  const rules = config.instructions.map(read).join("");
  const history = store.prepare(
    "SELECT part.data FROM part JOIN message ON message.id = message_id WHERE session_id = ?",
  ).all(id);
  parts.recordReceived({ prompt, rules, history, flags, config });
  save({ role: "user" }, prompt);

  const tokens = { input: 100, output: 6, reasoning: 4, cache: { read: 50, write: 0 } };
  const [providerID, modelID] = (flags.model ?? "acme/m1").split("/");
  const finish = (reason, text) => {
    emit("step_finish", { part: { reason, tokens, cost: 0.25 } });
    save({ role: "assistant", providerID, modelID, tokens, cost: 0.25, finish: reason }, text);
  };
  let reply = "OK";
  for (const { kind, rest } of parts.actionsIn(prompt)) {
    if (kind === "quit") fail({ name: "RunIncomplete", message: "run ended before the session" });
    if (kind === "retry") {
      emit("retry", { retry: { type: "retry", attempt: 1, message: rest } });
      continue;
    }
    emit("step_start", { part: {} });
    const { tool, input, asks, act } = callFor(kind, rest);
    const state = asks.every(permitted)
      ? { status: "completed", output: reply = await act() || reply }
      : { status: "error", error: "The user has specified a rule which prevents you from…" };
    emit("tool_use", { part: { tool, state: { ...state, input } } });
    finish("tool-calls");
  }
  emit("step_start", { part: {} });
  emit("text", { part: { text: reply } });
  finish("stop", reply);
}

function callFor(kind, rest) {
  const call = (tool, input, act, ...asks) => ({ tool, input, act, asks });
  const path = resolve(rest);
  const outside = path.startsWith(flags.dir) ? [] : [["external_directory", `${dirname(path)}/*`]];
  const ask = () => parts.askMate(config.mcp.lmctl.command, rest);
  return {
    write: call("write", { filePath: path }, () => write(path, "x"), ["edit", path], ...outside),
    shell: call("bash", { command: rest }, () => parts.shell(rest), ["bash", rest]),
    git: call("git", {}, () => "git ran", ["git", "*"]),
    ask: call("lmctl_chat", { member: "Mate" }, ask, ["lmctl_chat", "*"]),
  }[kind];
}

function rulesOf(agent) {
  const layers = [{ "*": "allow" }, config.permission, config.agent?.[agent]?.permission];
  return layers.flatMap((layer) => Object.entries(layer ?? {})).flatMap(([permission, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : rule)
      .map(([pattern, action]) => ({ permission, pattern, action }))
  );
}

/** The last rule that matches wins, and `permission_ask` answers for a person. */
function permitted([permission, target]) {
  const { action } = rulesOf(flags.agent).findLast((rule) =>
    matches(rule.permission, permission) && matches(rule.pattern, target)
  );
  return (action === "ask" ? config.permission_ask : action) === "allow";
}

function matches(pattern, text) {
  const source = pattern.split("*").map(RegExp.escape).join(".*").replace(/\\x20\.\*$/, "( .*)?");
  return new RegExp(`^${source}$`, "s").test(text);
}
