/**
 * A stand-in agent on the protocol's own SDK, which checks the shape of all that it is sent. It
 * keeps its sessions in `$HOME/.acp-agent`. To put it on a sandbox's PATH:
 * `box.program("name", ACP_AGENT)`, with `ACP_AGENT` from `./stand_ins.ts`.
 *
 * It acts on the lines of a prompt that begin with `!` (see `act`). With none, it replies with all
 * that the session was ever told. Flags: `--load-only` (no resume; a load replays the history),
 * `--system-prompt` (takes one), `--no-options`, `--switch` (has a boolean option), `--logged-out`.
 */
import { existsSync } from "node:fs";
import * as acp from "npm:@agentclientprotocol/sdk@2.12.1";

const flag = (name: string) => Deno.args.includes(`--${name}`);
const FOLDER = `${Deno.env.get("HOME")}/.acp-agent`;
const CHOICES = { model: ["acp-1", "acp-2"], thought_level: ["low", "high"] };
const COST_USD = 0.25;
let session;
let takesBooleans = false;

function configOptions() {
  if (flag("no-options")) return [];
  if (flag("switch")) {
    const currentValue = session.settings.fast ?? false;
    return takesBooleans ? [{ id: "fast", name: "Fast", type: "boolean", currentValue }] : [];
  }
  return Object.entries(CHOICES).map(([category, values]) => ({
    id: `my_${category}`,
    name: category,
    category,
    type: "select",
    currentValue: session.settings[category] ?? values[0],
    options: values.map((value) => ({ value, name: value })),
  }));
}

function open(params) {
  if (flag("logged-out")) throw acp.RequestError.authRequired();
  const id = params.sessionId ?? crypto.randomUUID();
  try {
    const stored = params.sessionId && JSON.parse(Deno.readTextFileSync(`${FOLDER}/${id}.json`));
    session = { id, prompts: [], settings: {}, ...stored, params };
  } catch {
    throw acp.RequestError.resourceNotFound(id);
  }
  return { configOptions: configOptions() };
}

function update(client, update) {
  return client.notify("session/update", { sessionId: session.id, update });
}

async function say(client, text: string) {
  for (const piece of [text.slice(0, 2), text.slice(2)]) {
    const content = { type: "text", text: piece };
    await update(client, { sessionUpdate: "agent_message_chunk", content });
  }
}

/** Announces a call, and asks about it by its id alone. */
async function permitted(client, call) {
  const toolCallId = crypto.randomUUID();
  await update(client, { sessionUpdate: "tool_call", toolCallId, ...call });
  const kinds = ["allow_always", "allow_once", "reject_once"];
  const { outcome } = await client.request("session/request_permission", {
    sessionId: session.id,
    toolCall: { toolCallId },
    options: kinds.map((kind) => ({ kind, name: kind, optionId: kind })),
  });
  await update(client, { sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
  return outcome.optionId === "allow_once";
}

async function callTeammate(member: string, text: string) {
  const [{ command, args, env }] = session.params.mcpServers;
  const server = new Deno.Command(command, {
    args,
    clearEnv: true,
    env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const { readable, writable } = acp.ndJsonStream(server.stdin, server.stdout);
  const params = { name: "chat", arguments: { member, text } };
  await writable.getWriter().write({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  for await (const message of readable) {
    if (message.id !== 1) continue;
    server.kill();
    return message.result.content[0].text;
  }
}

/** Does one `!` line, and gives what to say. */
async function act(client, verb: string, rest: string) {
  const [first, ...others] = rest.split(" ");
  if (verb === "say") return rest;
  if (verb === "sleep") await new Promise((resolve) => setTimeout(resolve, Number(rest) * 1000));
  // Speaks between turns, once the named file exists.
  if (verb === "unasked") {
    setInterval(() => existsSync(rest) && say(client, "unasked words"), 20);
  }
  if (verb === "exit") Deno.exit(Number(rest));
  if (verb === "throw") throw new Error(rest);
  if (verb === "ask") {
    const call = { title: "mcp__lmctl__chat", kind: "other", rawInput: { member: first } };
    return await permitted(client, call) ? callTeammate(first, others.join(" ")) : "denied";
  }
  if (verb !== "run" && verb !== "edit") return "";
  const call = verb === "run"
    ? { title: "Shell", kind: "execute", rawInput: { command: rest } }
    : { title: "Edit", kind: "edit", locations: [{ path: rest }] };
  return await permitted(client, call) ? "allowed" : "denied";
}

async function prompt({ params, client }) {
  const text = params.prompt.map((block) => block.text).join("");
  session.prompts.push(text);
  Deno.mkdirSync(FOLDER, { recursive: true });
  const stored = { ...session, params: undefined, systemPrompt: session.params.systemPrompt };
  Deno.writeTextFileSync(`${FOLDER}/${session.id}.json`, JSON.stringify(stored));
  const orders = [...text.matchAll(/^!(\w+) ?(.*)$/gm)];
  if (orders.length === 0) await say(client, session.prompts.join("\n"));
  for (const [, verb, rest] of orders) await say(client, await act(client, verb, rest));
  const cost = { amount: session.prompts.length * COST_USD, currency: "USD" };
  await update(client, { sessionUpdate: "usage_update", used: 1234, size: 10_000, cost });
  return { stopReason: text.match(/^!stop (\w+)/m)?.[1] ?? "end_turn" };
}

console.log("a banner that isn't JSON");
acp.agent({ name: "stand-in" })
  .onRequest("initialize", ({ params }) => {
    takesBooleans = Boolean(params.clientCapabilities?.session?.configOptions?.boolean);
    return {
      protocolVersion: acp.PROTOCOL_VERSION,
      agentCapabilities: {
        loadSession: true,
        sessionCapabilities: {
          resume: flag("load-only") ? null : {},
          systemPrompt: flag("system-prompt") ? {} : null,
        },
      },
    };
  })
  .onRequest("session/new", ({ params }) => ({ ...open(params), sessionId: session.id }))
  .onRequest("session/resume", ({ params }) => {
    if (flag("load-only")) throw acp.RequestError.methodNotFound("session/resume");
    return open(params);
  })
  .onRequest("session/load", async ({ params, client }) => {
    const answer = open(params);
    await say(client, "a replayed answer");
    return answer;
  })
  .onRequest("session/set_config_option", ({ params: { configId, value } }) => {
    const category = configId.replace("my_", "");
    const choices = CHOICES[category] ?? [true, false];
    if (!choices.includes(value)) throw acp.RequestError.invalidParams({}, value);
    session.settings[category] = value;
    return { configOptions: configOptions() };
  })
  .onRequest("session/prompt", prompt)
  .connect(acp.ndJsonStream(Deno.stdout.writable, Deno.stdin.readable));
