/** codex's command lines. It forgets model, effort and sandbox between runs, so each has them all. */
import { ask } from "../adapter/ask.ts";
import { listFlag } from "../adapter/invocation.ts";
import type { Host, Invocation, ResumedTurn, Session, ToolServer, Turn } from "../contract.ts";
import { messageText, strictSchema } from "./message.ts";
import { type Sandbox, sandboxFor } from "./sandbox.ts";
import { type Toml, toml } from "./toml.ts";

export const CODEX_CLI = { command: "codex", package: "@openai/codex", testedVersion: "0.177.3" };

/** One turn, in a new session unless one is given. */
export async function headlessInvocation(
  turn: Turn,
  host: Host,
  session?: Session,
): Promise<Invocation> {
  // codex keeps the instructions of a session's first turn, and takes them only as an argument.
  const fits = turn.systemPrompt.length <= MAX_ARGUMENT;
  const text = fits || session ? turn.text : `${turn.systemPrompt}\n\n${turn.text}`;
  const schema = strictSchema(turn.schema, host);
  const sandbox = await sandboxFor(turn, host);
  return {
    args: [
      ...["exec", "--json", "--skip-git-repo-check", "-c", "approval_policy=never"],
      ...memberFlags(turn, sandbox),
      // Without a profile, a command that one of the user's rules allows would leave the sandbox.
      ...sandbox.mode === "read-only" ? ["--ignore-rules"] : [],
      ...schema ? ["--output-schema", host.scratchFile("schema.json", JSON.stringify(schema))] : [],
      ...session ? ["resume", session.id] : [],
      ...listFlag("--image", turn.images?.map(({ path }) => path) ?? []),
      "-",
    ],
    env: envFor(sandbox),
    stdin: messageText({ ...turn, text }, host),
  };
}

/** A server that takes many turns. The folder, the model and the sandbox are set on its thread. */
export function serverInvocation(turn: Omit<Turn, "text">, sandbox: Sandbox): Invocation {
  const args = ["app-server", ...settingFlags(turn, sandbox)];
  return { args, env: envFor(sandbox), keepStdinOpen: true };
}

export async function interactive(
  turn: Omit<ResumedTurn, "text">,
  host: Host,
): Promise<Invocation> {
  // The shared background server would not have this turn's environment. Older versions have none.
  const { stdout: help } = await ask(host, { args: ["resume", "--help"] });
  const alone = help.includes("--no-daemon") ? ["--no-daemon"] : [];
  const sandbox = await sandboxFor(turn, host);
  const flags = [...alone, ...memberFlags(turn, sandbox)];
  return { args: ["resume", ...flags, "--", turn.session.id], env: envFor(sandbox) };
}

/** Linux takes 128 KiB in one argument, and an escaped character is at most six bytes. */
const MAX_ARGUMENT = 20_000;

/** It is without what a codex that started lmctl left in the environment. */
function envFor({ env }: Sandbox): Invocation["env"] {
  return { ...env, CODEX_THREAD_ID: undefined, CODEX_SESSION_ID: undefined };
}

function memberFlags(turn: Omit<Turn, "text">, sandbox: Sandbox): string[] {
  return [
    ...["-C", turn.dir],
    ...turn.model ? ["-m", turn.model] : [],
    ...sandbox.mode ? ["-s", sandbox.mode] : [],
    ...sandbox.dirs.flatMap((dir) => ["--add-dir", dir]),
    ...settingFlags(turn, sandbox),
  ];
}

function settingFlags(turn: Omit<Turn, "text">, sandbox: Sandbox): string[] {
  const { name, command, args, envNames, tools, timeoutMs } = turn.mcp;
  const team = {
    command,
    args,
    env_vars: envNames,
    enabled: true,
    required: true,
    tool_timeout_sec: Math.ceil(timeoutMs / 1000),
    tools: Object.fromEntries(tools.map((tool) => [tool, TEAM_TOOL])),
  };
  const servers = turn.servers ?? [];
  const given = servers.map((server) => [server.name, serverSettings(server)]);
  const off = sandbox.barredServers.map((server) => [server, { enabled: false }]);
  const settings: Record<string, Toml | undefined> = {
    model_reasoning_effort: turn.effort,
    developer_instructions: turn.systemPrompt.length <= MAX_ARGUMENT
      ? turn.systemPrompt
      : undefined,
    mcp_servers: { ...Object.fromEntries([...off, ...given]), [name]: team },
    // Called from code mode's script, a tool hands control back after 30 s, unfinished.
    "features.code_mode.direct_only_tool_namespaces": [turn.mcp, ...servers].map(({ name }) =>
      `mcp__${name.replace(/\W/g, "_")}`
    ),
    // A login shell resets PATH, which has lmctl on it.
    allow_login_shell: false,
    // The snapshot is a file with the whole environment in it, this turn's token included.
    "features.shell_snapshot": false,
    // With it, 0.177 lingers for two seconds after each turn that has an MCP server.
    "features.mcp_connection_sharing": false,
  };
  return [
    ...sandbox.flags,
    ...Object.entries(settings).flatMap(([key, value]) =>
      value === undefined ? [] : ["-c", `${key}=${toml(value)}`]
    ),
  ];
}

/** By default codex cuts the middle out of a result of over 12,000 tokens, such as a long reply. */
const TEAM_TOOL = { approval_mode: "approve", output_token_limit: 1_000_000 };

/** These are laid over the user's own settings for a server of that name. */
function serverSettings({ program, tools }: ToolServer): Toml {
  return {
    ...program && { command: program.command, args: program.args, env_vars: program.envNames },
    ...tools && { enabled_tools: tools },
    enabled: true,
    // Otherwise one that can't start is passed over in silence.
    required: true,
    default_tools_approval_mode: "approve",
  };
}
