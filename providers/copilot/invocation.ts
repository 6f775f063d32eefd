/** copilot's command lines. Its list flags swallow the words after them, so all take `=`. */
import { dirname } from "node:path";
import { serversToStart, withoutSlashCommand } from "../adapter/invocation.ts";
import { allowedPrefixes } from "../adapter/permit.ts";
import type { Host, Invocation, ResumedTurn, Turn } from "../contract.ts";
import { allowHook, fileHookPlugin } from "./hooks.ts";

/** One turn. `sessionFlag` starts or resumes its session. */
export function turnInvocation(turn: Turn, host: Host, sessionFlag: string): Invocation {
  const images = (turn.images ?? []).map(({ path }) => `--attachment=${path}`);
  const { args, env } = member(turn, host);
  return {
    args: ["--output-format=json", ...UNATTENDED, sessionFlag, ...images, ...args],
    env,
    stdin: withoutSlashCommand(turn.text),
  };
}

/** Starts a program that stays open for many turns. */
export function acpInvocation(settings: Omit<Turn, "text">, host: Host): Invocation {
  const { args, env } = member(settings, host);
  return { args: ["--acp", ...UNATTENDED, ...args], env };
}

export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const { args, env } = member(turn, host);
  return { args: [`--resume=${turn.session.id}`, ...args], env };
}

const UNATTENDED = ["--no-auto-update", "--no-ask-user"];

/** Some models are given `rg` in place of `grep`. */
const READING_TOOLS = ["view", "grep", "rg", "glob", "web_fetch"];

const SHELL_TOOLS = ["bash", "read_bash", "stop_bash", "list_bash"];

function member(turn: Omit<Turn, "text">, host: Host): Invocation {
  const { name, command, args, tools, timeoutMs: timeout } = turn.mcp;
  // The server inherits copilot's environment.
  const mcpServers: Record<string, object> = {
    [name]: { type: "local", command, args, tools, timeout },
  };
  for (const { name, command, args, tools = ["*"] } of serversToStart(turn)) {
    mcpServers[name] = { type: "local", command, args, tools };
  }
  // There is no flag for a system prompt, but such a file in a listed folder is added to it.
  const role = host.scratchFile("role/lmctl.instructions.md", turn.systemPrompt);
  const instructions = [host.env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS, dirname(role)];
  const hook = turn.sandbox
    ? fileHookPlugin(turn, host)
    : turn.access === "edit" && allowHook(allowedPrefixes(turn), host);
  return {
    args: [
      ...["-C", turn.dir],
      ...turn.model ? [`--model=${turn.model}`] : [],
      ...turn.effort ? [`--reasoning-effort=${turn.effort}`] : [],
      `--additional-mcp-config=${JSON.stringify({ mcpServers })}`,
      ...Object.keys(mcpServers).map((server) => `--allow-tool=${server}`),
      ...[...turn.writable, ...turn.readable ?? []].map((dir) => `--add-dir=${dir}`),
      ...accessFlags(turn),
      ...hook ? hook.args : [],
    ],
    env: {
      ...hook && hook.env,
      COPILOT_CUSTOM_INSTRUCTIONS_DIRS: instructions.filter(Boolean).join(","),
      COPILOT_AGENT_SESSION_ID: undefined,
      ...turn.access === "full" ? {} : { COPILOT_ALLOW_ALL: undefined },
    },
  };
}

function accessFlags(turn: Omit<Turn, "text">): string[] {
  if (turn.access === "full") return ["--allow-all"];
  if (turn.access === "edit" && turn.sandbox) {
    return ["--allow-tool=write", "--deny-tool=shell", `--excluded-tools=${SHELL_TOOLS.join(",")}`];
  }
  if (turn.access === "edit") {
    // Unlike the hook, a rule also covers a line that mixes in commands that only read.
    const commands = turn.allow.filter((prefix) => /^[\w ./-]+$/.test(prefix))
      .map((prefix) => `shell(${prefix}:*)`);
    return ["write", ...commands].map((rule) => `--allow-tool=${rule}`);
  }
  // The user's saved approvals apply on every run, so a reader gets no tool that could write.
  const team = turn.mcp.tools.map((tool) => `${turn.mcp.name}-${tool}`);
  const servers = serversToStart(turn).map(({ name }) => name);
  const available = `--available-tools=${[...READING_TOOLS, ...team, ...servers].join(",")}`;
  return [available, "--deny-tool=write", "--deny-tool=shell"];
}
