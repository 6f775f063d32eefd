/** What a test tells the scripted model to do, and how that becomes a call of a CLI's tools. */
import type { Tokens, Tool, ToolCall } from "./wire/format.ts";

/** The answer to one request. Give one of `reply`, `shell`, `mcp`, `tool` and `status`. */
export interface Step {
  reply?: string;
  /** A command for the CLI's own shell tool. `input` adds to that tool's arguments. */
  shell?: string;
  /** A tool of the `lmctl` MCP server, called with `input`. */
  mcp?: string;
  /** Another server for `mcp`. */
  server?: string;
  /** Any tool by its exact name, offered or not, called with `input`. */
  tool?: string;
  input?: ToolCall["input"];
  /** An HTTP error. It answers every retry too, unless `times` limits it. */
  status?: number;
  /** How many requests get the `status` before the rest of this step applies. */
  times?: number;
  /** The error's whole body, in place of the API's usual one. */
  body?: unknown;
  headers?: Record<string, string>;
  /** Runs when the request arrives. The answer waits for it: a delay, or a hold until released. */
  wait?(): unknown;
  /** The model that the answer claims to come from. Default: the one asked for. */
  model?: string;
  usage?: Partial<Tokens>;
}

/** A step that asks a teammate through the team tools. */
export function delegate(member: string, text: string): Step {
  return { mcp: "chat", input: { member, text } };
}

/** A step whose request is held: `arrived` settles when it comes, and `release` lets it be answered. */
export function held(step: Step = {}) {
  const [arrival, release] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const wait = () => (arrival.resolve(), release.promise);
  return { step: { ...step, wait }, arrived: arrival.promise, release: release.resolve };
}

const SHELL_TOOL = /^(bash|shell|shell_command|run_shell_command|exec_command)$/i;

/** The call that a step makes, if any. Throws if the CLI offers no tool for it. */
export function toolCall(step: Step, tools: Tool[]): ToolCall | undefined {
  const { input = {} } = step;
  if (step.shell !== undefined) {
    if (typeof input === "string") throw new Error("a shell tool takes no text as its input");
    return shellCall(step.shell, tools, input);
  }
  if (step.mcp !== undefined) {
    // mcp__lmctl__chat, mcp_lmctl_chat, lmctl_chat, lmctl-chat, or chat in a namespace.
    const pattern = new RegExp(`${step.server ?? "lmctl"}[-_]+${step.mcp}$`);
    const tool = tools.find(({ name, namespace }) => pattern.test(`${namespace}_${name}`));
    if (!tool) throw new Error(`the MCP tool ${step.mcp} is not offered`);
    return { name: tool.name, namespace: tool.namespace, input };
  }
  if (step.tool === undefined) return undefined;
  const offered = tools.find(({ name }) => name === step.tool);
  return (!offered && fromCode(step.tool, input, tools)) ||
    { name: step.tool, namespace: offered?.namespace, input };
}

function shellCall(command: string, tools: Tool[], more: object): ToolCall {
  const tool = tools.find(({ name }) => SHELL_TOOL.test(name));
  if (!tool) {
    const call = fromCode("exec_command", { cmd: command, ...more }, tools);
    if (!call) throw new Error("no shell tool is offered");
    return call;
  }
  const input: Record<string, unknown> = {
    [tool.required.includes("cmd") ? "cmd" : "command"]: command,
    ...more,
  };
  if (tool.required.includes("description")) input.description = "Run a command";
  return { name: tool.name, namespace: tool.namespace, input };
}

/** In codex's code mode, tools are functions that a script given to `exec` calls. */
function fromCode(name: string, input: unknown, tools: Tool[]): ToolCall | undefined {
  const exec = tools.find((tool) => tool.freeform && tool.name === "exec");
  const code = `const result = await tools.${name}(${JSON.stringify(input)}); text(result);`;
  return exec && { name: exec.name, namespace: exec.namespace, input: code };
}
