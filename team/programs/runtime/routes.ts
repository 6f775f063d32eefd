/** What a provider is given so that its agent can reach the supervisor, by shell and by MCP. */
import { delimiter, join } from "node:path";
import type { Turn } from "../../../providers/contract.ts";
import { TURN_VARIABLE } from "../../variables.ts";

/** The MCP tools that a member gets. Each is also a command: `mail_read` is `lmctl mail read`. */
const TOOL_NAMES = [
  "chat",
  "steer",
  "ask",
  "mail_read",
  "health",
  "tail",
  "refresh",
  "task_add",
  "task_list",
  "team_send",
  "team_receive",
  "diff",
  "merge",
] as const;

export type ToolName = typeof TOOL_NAMES[number];

/** The variables that put this lmctl first on `PATH`, and tell it which turn it calls for. */
export function routeVariables(launchers: string, address: string): Record<string, string> {
  return {
    PATH: [launchers, Deno.env.get("PATH")].filter(Boolean).join(delimiter),
    [TURN_VARIABLE]: address,
  };
}

/** The part of a turn's request that names the team's tools and commands. */
export function routeRequest(
  launchers: string,
  timeoutMs: number,
): Pick<Turn, "mcp" | "teamCommands"> {
  const command = join(launchers, "lmctl");
  return {
    mcp: {
      name: "lmctl",
      command,
      args: ["mcp"],
      envNames: [TURN_VARIABLE],
      tools: TOOL_NAMES,
      timeoutMs,
    },
    teamCommands: [...TOOL_NAMES, "prompt"].map((name) => `lmctl ${name.replace("_", " ")}`),
  };
}
