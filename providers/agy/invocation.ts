/** agy's command lines. Values are joined to their flags: it reads a lone `-x` as another flag. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { allowedPrefixes } from "../adapter/permit.ts";
import type { Host, Invocation, ResumedTurn, Session, Turn } from "../contract.ts";

/** One turn, in a new session unless one is given. */
export function turnInvocation(turn: Turn, folder: ContextFolder, session?: Session): Invocation {
  return {
    args: [
      ...["--input-format=stream-json", "--output-format=stream-json"],
      // Older releases give up on a turn after five minutes.
      ...["--print-timeout=0", "--disable-slash-commands"],
      ...session ? [`--conversation=${session.id}`] : [],
      ...memberFlags(turn, folder),
    ],
    stdin: `${JSON.stringify({ event: "user", message: { content: turn.text } })}\n`,
  };
}

export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const folder = new ContextFolder(host, turn.session.id);
  return { args: [`--conversation=${turn.session.id}`, ...memberFlags(turn, folder)] };
}

const WRITING_ACTIONS = ["write_file", "command", "mcp", "execute_url", "download_url"];

function memberFlags(turn: Omit<Turn, "text">, folder: ContextFolder): string[] {
  // It has no flag for a role or an MCP server, but looks for both in each workspace folder.
  folder.write("AGENTS.md", turn.systemPrompt);
  return [
    ...[folder.path, ...turn.readable ?? []].map((dir) => `--add-dir=${dir}`),
    ...turn.model ? [`--model=${turn.model}`] : [],
    ...turn.effort ? [`--effort=${turn.effort}`] : [],
    ...accessFlags(turn, folder),
  ];
}

function accessFlags(turn: Omit<Turn, "text">, folder: ContextFolder): string[] {
  // Its plan mode is no use for this: `--disable-slash-commands` cancels it.
  if (turn.access === "read") {
    return [permissions({ deny: WRITING_ACTIONS.map((action) => `${action}(*)`) })];
  }
  const { name, command, args, tools, timeoutMs } = turn.mcp;
  const mcpServers = { [name]: { command, args, timeoutSeconds: Math.ceil(timeoutMs / 1000) } };
  folder.write(".agents/mcp_config.json", JSON.stringify({ mcpServers }));
  const workspace = turn.writable.map((dir) => `--add-dir=${dir}`);
  if (turn.access === "full") return [...workspace, "--dangerously-skip-permissions"];

  const allow = [
    // Rules are matched against paths with their links resolved.
    ...[turn.dir, ...turn.writable].map((dir) => `write_file(${Deno.realPathSync(dir)})`),
    ...(turn.sandbox ? [] : allowedPrefixes(turn)).map((prefix) => `command(${prefix})`),
    ...tools.map((tool) => `mcp(${name}/${tool})`),
  ];
  // A member that could change that folder could have any program started as a server.
  const deny = [`write_file(${Deno.realPathSync(folder.path)})`];
  if (turn.sandbox) {
    deny.push("command(*)", ...turn.sandbox.readOnly.map((path) => `write_file(${path})`));
  }
  return [...workspace, "--mode=accept-edits", permissions({ allow, deny })];
}

/** Rules for this run alone. A release from before the flag refuses to start. */
function permissions(rules: { allow?: string[]; deny: string[] }): string {
  return `--settings=${JSON.stringify({ permissions: rules })}`;
}
