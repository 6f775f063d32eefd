/** What a provider is given so that its agent can reach the supervisor, by shell and by MCP. */
import { delimiter, join } from "node:path";
import type { Turn } from "../../providers/contract.ts";
import type { MemberCommands } from "../runtime/mod.ts";
import { TURN_VARIABLE } from "../turn_variable.ts";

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
  { tools, teamCommands }: MemberCommands,
  timeoutMs: number,
): Pick<Turn, "mcp" | "teamCommands"> {
  const command = join(launchers, "lmctl");
  return {
    mcp: { name: "lmctl", command, args: ["mcp"], envNames: [TURN_VARIABLE], tools, timeoutMs },
    teamCommands,
  };
}
