/** Answers an agent's permission requests from the member's grant. */
import { mayChange, mayRead, mayRun } from "../../../../providers/adapter/permit.ts";
import type { Json, McpServer, Turn } from "../../../../providers/contract.ts";
import { shellWord } from "../../../words.ts";

/** Whether the grant covers a tool call. One that doesn't say what it touches isn't covered. */
export function isGranted(turn: Omit<Turn, "text">, call: Json): boolean {
  if (turn.access === "full") return true;
  switch (call.string("kind")) {
    case "read":
    case "search":
      return pathsOf(call).every((path) => mayRead(turn, path));
    case "think":
      return true;
    case "edit":
    case "delete":
    case "move": {
      const paths = pathsOf(call);
      return paths.length > 0 && paths.every((path) => mayChange(turn, path));
    }
    case "execute": {
      const command = commandOf(call);
      if (command === undefined) return isTeamTool(turn.mcp, call) || isGivenTool(turn, call);
      // The agent would run it outside the sandbox. The member has the `run` tool for it.
      if (turn.sandbox) return false;
      // An allowed command is allowed in the member's folders, not wherever the call names.
      const folder = call.string("rawInput.cwd") ?? call.string("rawInput.workdir") ?? turn.dir;
      return mayRun(turn, command) && mayChange({ ...turn, access: "edit" }, folder);
    }
    default:
      return isTeamTool(turn.mcp, call) || isGivenTool(turn, call);
  }
}

/** The answer to a request. Never an "always", which would outlast this turn's grant. */
export function outcomeFor(granted: boolean, options: Json[]): Record<string, string> {
  const kind = granted ? "allow_once" : "reject_once";
  const optionId = options.find((option) => option.string("kind") === kind)?.string("optionId");
  return optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId };
}

export function commandOf(call: Json): string | undefined {
  const words = call.list("rawInput.command").map((word) => shellWord(word.string() ?? ""));
  return words.length > 0 ? words.join(" ") : call.string("rawInput.command");
}

export function pathsOf(call: Json): string[] {
  return [...call.list("locations"), ...call.list("content"), call.at("rawInput")]
    .flatMap((each) =>
      each.string("path") ?? each.string("file_path") ?? each.string("filePath") ?? []
    );
}

/** The protocol doesn't say how an MCP tool is named: `mcp__lmctl__chat`, `lmctl/chat`, … */
function isTeamTool(server: McpServer, call: Json): boolean {
  const name = call.string("name") ?? call.string("title") ?? "";
  const prefixed = new RegExp(`^(?:mcp[_.]+)?${server.name}(?:__?|[-./]|: )(\\w+)$`);
  const suffixed = new RegExp(`^(\\w+) \\(${server.name} MCP Server\\)$`);
  return server.tools.includes((prefixed.exec(name) ?? suffixed.exec(name))?.[1] ?? "");
}

/** Any tool may be meant here, so only the forms count in which a server's name clearly ends. */
function isGivenTool({ servers = [] }: Omit<Turn, "text">, call: Json): boolean {
  const called = call.string("name") ?? call.string("title") ?? "";
  const { server, tool = "" } = (/^mcp__(?<server>.+?)__(?<tool>[\w-]+)$/.exec(called) ??
    /^(?<tool>[\w-]+) \((?<server>.+) MCP Server\)$/.exec(called))?.groups ?? {};
  return servers.some(({ name, tools }) => name === server && (tools?.includes(tool) ?? true));
}
