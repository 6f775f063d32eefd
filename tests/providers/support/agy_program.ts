/** Stands in for `agy`, going by its changelog and by the output that its users have published. */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import * as parts from "./program_parts.ts";

const { print, read, write } = parts;
const STRINGS = [
  "input-format",
  "output-format",
  "print-timeout",
  "conversation",
  "model",
  "effort",
];
const { values: flags } = parseArgs({
  args: Deno.args,
  options: {
    ...Object.fromEntries([...STRINGS, "mode", "settings"].map((n) => [n, { type: "string" }])),
    "add-dir": { type: "string", multiple: true, default: [] },
    "disable-slash-commands": { type: "boolean" },
    "dangerously-skip-permissions": { type: "boolean" },
  },
});
const home = join(parts.HOME, ".gemini", "antigravity-cli");
const { allow = [], deny = [] } = JSON.parse(flags.settings ?? "{}").permissions ?? {};

if (parts.signedOut) {
  const error = "authentication failed or timed out";
  print({ event: "result", result: { conversation_id: "", status: "ERROR", response: "", error } });
  Deno.exit(1);
}

const logOf = (id) => join(home, "brain", id, ".system_generated", "logs", "transcript.jsonl");
const known = flags.conversation !== undefined && read(logOf(flags.conversation)) !== undefined;
if (flags.conversation && !known) {
  console.error(`warning: conversation "${flags.conversation}" not found`);
}
const id = known ? flags.conversation : crypto.randomUUID();
const history = (read(logOf(id)) ?? "").split("\n").slice(0, -1).map((row) => JSON.parse(row));
let index = history.length;
const model = flags.model ?? "gemini-3.8-flash";
print({ event: "init", conversation_id: id, init: { cwd: Deno.cwd(), model, tools: [] } });

const prompt = JSON.parse(await new Response(Deno.stdin.readable).text()).message.content;
const rules = flags["add-dir"].map((dir) => read(join(dir, "AGENTS.md"))).join("");
parts.recordReceived({ prompt, rules, history, flags });
store("USER_INPUT", `<USER_REQUEST>\n${prompt}\n</USER_REQUEST>\n<ADDITIONAL_METADATA/>`);
write(join(home, "cache", "last_conversations.json"), JSON.stringify({ [Deno.cwd()]: id }));

let reply = "OK";
for (const { kind, rest } of parts.actionsIn(prompt)) {
  if (kind === "quit") finish({ response: "half an ans", finished_reason: "print_timeout" });
  respond("");
  const [tool_name, action, parameters, target] = {
    write: ["write_to_file", "write_file", { TargetFile: resolve(rest) }, resolve(rest)],
    shell: ["run_command", "command", { CommandLine: rest }, rest],
    ask: ["call_mcp_tool", "mcp", { ServerName: "lmctl", ToolName: "chat" }, "lmctl/chat"],
  }[kind];
  const call = { step_type: "tool", tool_name, tool_info: { name: tool_name, parameters } };
  step({ ...call, state: "ACTIVE" });
  const may = permitted(action, target);
  if (may && kind === "write") write(target, "x");
  if (may && kind === "shell") reply = parts.shell(rest) || reply;
  if (may && kind === "ask") reply = await parts.askMate(teamServer(), rest);
  // A blocked call looks like a finished one, and ends the turn.
  step({ ...call, state: "DONE" });
  index++;
  if (!may) finish({ response: "", denied_actions: [{ action, display_name: tool_name }] });
}
respond(reply);
finish({ response: `${reply}\n` });

function permitted(action, target) {
  const covers = (rule) => {
    const [, name, scope] = /^(\w+)\((.*)\)$/.exec(rule);
    const within = target === scope ||
      target.startsWith(scope + (action === "command" ? " " : "/"));
    return name === action && (scope === "*" || within);
  };
  return !deny.some(covers) && (flags["dangerously-skip-permissions"] || allow.some(covers));
}

function teamServer() {
  const text = flags["add-dir"].map((dir) => read(join(dir, ".agents", "mcp_config.json")));
  const { command, args } = JSON.parse(text.find(Boolean)).mcpServers.lmctl;
  return [command, ...args];
}

function respond(text) {
  const usage = { input_tokens: 100, output_tokens: 10, thinking_tokens: 4, cache_read_tokens: 50 };
  step({ step_type: "agent_response", state: "ACTIVE", text_delta: text });
  step({ step_type: "agent_response", state: "DONE", text_delta: "\n", usage });
  store("PLANNER_RESPONSE", text || undefined);
}

function step(fields) {
  print({ event: "step_update", step_update: { step_index: index, ...fields } });
}

function store(type, content) {
  const row = { step_index: index++, type, created_at: new Date().toISOString(), content };
  write(logOf(id), `${JSON.stringify(row)}\n`, { append: true });
}

/** The usage here covers the whole conversation. */
function finish(fields) {
  const requests = read(logOf(id)).match(/"type":"PLANNER_RESPONSE"/g)?.length ?? 0;
  const usage = { input_tokens: requests * 100, output_tokens: requests * 10 };
  print({ event: "result", result: { conversation_id: id, status: "SUCCESS", usage, ...fields } });
  Deno.exit(0);
}
