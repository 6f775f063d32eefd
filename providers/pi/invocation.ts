/** pi's command lines. It forgets the role and the tools between runs, so each has them all. */
import { FILE_TOOLS } from "../adapter/file_calls.ts";
import { serversToStart, unset } from "../adapter/invocation.ts";
import type { Host, Invocation, ResumedTurn, Turn } from "../contract.ts";
import { findSession } from "./store.ts";

/** The title of the question that the extension asks before a tool that can change something. */
export const PERMISSION_TITLE = "Allow this for the lmctl member?";

/** Only in RPC mode can an extension's question be answered by a program. */
export function rpcInvocation(turn: Omit<Turn, "text">, host: Host, file?: string): Invocation {
  const args = [
    "--mode",
    "rpc",
    ...file ? ["--session", file] : [],
    ...memberFlags(turn, host, true),
  ];
  return { args, env: WITHOUT_PARENT_MARKERS, keepStdinOpen: true };
}

export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const session = findSession(turn.session, host) ?? turn.session.id;
  return { args: ["--session", session, ...memberFlags(turn, host)], env: WITHOUT_PARENT_MARKERS };
}

/** What a pi that started lmctl left in the environment. */
const WITHOUT_PARENT_MARKERS = unset([
  "PI_SESSION_ID",
  "PI_SESSION_FILE",
  "PI_PROVIDER",
  "PI_MODEL",
  "PI_REASONING_LEVEL",
]);

function memberFlags(turn: Omit<Turn, "text">, host: Host, isRpc = false): string[] {
  const servers = [turn.mcp, ...serversToStart(turn)]
    .map(({ name }) => `mcp__${name.replaceAll("-", "_")}__*`);
  const tools = {
    read: ["--tools", ["read,grep,find,ls", ...servers].join()],
    // By default it searches through the shell, which this level limits.
    edit: ["--tools", "+grep,+find,+ls"],
    full: [],
  };
  return [
    ...turn.model ? ["--model", turn.model] : [],
    ...turn.effort ? ["--thinking", turn.effort] : [],
    ...["--append-system-prompt", host.scratchFile("role.md", turn.systemPrompt)],
    ...["-e", host.scratchFile("lmctl.mjs", extension(turn, isRpc))],
    ...tools[turn.access],
  ];
}

/** pi has no flag for an MCP server, and no permissions of its own. An extension adds both. */
function extension(turn: Omit<Turn, "text">, isRpc: boolean): string {
  const { name, command, args, timeoutMs } = turn.mcp;
  const servers: [string, object][] = [
    [name, { command, args, exposure: "direct", timeout: Math.ceil(timeoutMs / 1000) }],
  ];
  for (const { name, command, args, tools } of serversToStart(turn)) {
    const toolExposure = Object.fromEntries(tools?.map((tool) => [tool, "direct"]) ?? []);
    servers.push([name, { command, args, exposure: tools ? "hidden" : "direct", toolExposure }]);
  }
  const changing = turn.access === "full" ? [] : ["bash", "powershell", "edit", "write"];
  // In a terminal each question would go to the person.
  const guarded = turn.sandbox && isRpc ? [...changing, ...FILE_TOOLS] : changing;
  const shellPath = turn.access === "edit" ? turn.sandbox?.shell : undefined;
  return `export default (pi) => {
  const shellPath = ${JSON.stringify(shellPath)};
  for (const [name, server] of ${JSON.stringify(servers)}) pi.registerMcpServer(name, server);
  pi.on("tool_call", async ({ toolName: tool, input }, { ui }) => {
    if (!${JSON.stringify(guarded)}.includes(tool)) return;
    if (tool === "bash" && shellPath) {
      const quote = (word) => "'" + word.replaceAll("'", "'\\\\''") + "'";
      input.command = "exec " + quote(shellPath) + " -c " + quote(input.command);
      return;
    }
    const { command, path, pattern } = input;
    const call = /bash|shell/.test(tool) ? { tool, command } : { tool, path, pattern };
    if (await ui.confirm(${JSON.stringify(PERMISSION_TITLE)}, JSON.stringify(call))) return;
    return { block: true, reason: "Denied: this is outside the member's access= and allow=." };
  });
};
`;
}
