/** Stands in for `lmplayer`, going by its source and its documents. */
import { dirname, join, resolve } from "node:path";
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
const storePath = join(parts.HOME, ".local", "share", "lmplayer", "sessions.json");
const sessions = JSON.parse(read(storePath) ?? "{}");
const show = (value) => console.log(JSON.stringify(value, null, 2));

const commands = {
  run,
  export: () => show(find(positionals[1])),
  debug: () => show(config),
  session: () => show(Object.values(sessions).map(({ info }) => info)),
  models() {
    console.log("acme/m1");
    show({ id: "m1", variants: { high: {} } });
  },
};
await commands[positionals[0]]();
Deno.exit();

function find(id) {
  if (sessions[id]) return sessions[id];
  console.error("\x1b[91mError: \x1b[0mSession not found");
  Deno.exit(1);
}

async function run() {
  const id = flags.session ?? `ses_${crypto.randomUUID().replaceAll("-", "")}`;
  const info = { id, directory: flags.dir, title: flags.title, updated: Date.now() };
  const { messages } = flags.session ? find(id) : sessions[id] = { info, messages: [] };
  const emit = (type, data) => print({ type, timestamp: Date.now(), sessionID: id, ...data });
  const fail = (error) => {
    emit("error", { error });
    Deno.exit(1);
  };
  const prompt = await new Response(Deno.stdin.readable).text();
  if (parts.signedOut) fail({ name: "APIError", data: { message: "Bad key", statusCode: 401 } });
  const rules = config.instructions.map(read).join("");
  parts.recordReceived({ prompt, rules, history: messages, flags, config });

  const tokens = { input: 100, output: 6, reasoning: 4, cache: { read: 50, write: 0 } };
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
    emit("step_finish", { part: { reason: "tool-calls", tokens, cost: 0.25 } });
  }
  emit("step_start", { part: {} });
  emit("text", { part: { text: reply } });
  emit("step_finish", { part: { reason: "stop", tokens, cost: 0.25 } });

  const [providerID, modelID] = (flags.model ?? "acme/m1").split("/");
  const time = { created: Date.now() };
  messages.push(
    { info: { role: "user", time }, parts: [{ type: "text", text: prompt }] },
    {
      info: { role: "assistant", time, providerID, modelID },
      parts: [{ type: "text", text: reply }],
    },
  );
  write(storePath, JSON.stringify(sessions));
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

/** The last rule that matches wins, and `permission_ask` answers for a person. */
function permitted([permission, target]) {
  const layers = [{ "*": "allow" }, config.permission, config.agent?.[flags.agent]?.permission];
  const rules = layers.flatMap((layer) => Object.entries(layer ?? {})).flatMap(([name, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : rule).map((pair) => [name, ...pair])
  );
  const [, , action] = rules.findLast(([name, pattern]) =>
    matches(name, permission) && matches(pattern, target)
  );
  return (action === "ask" ? config.permission_ask : action) === "allow";
}

function matches(pattern, text) {
  const source = pattern.split("*").map(RegExp.escape).join(".*").replace(/\\x20\.\*$/, "( .*)?");
  return new RegExp(`^${source}$`, "s").test(text);
}
