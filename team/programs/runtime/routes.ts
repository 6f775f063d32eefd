/** What a provider is given so that its agent can reach the supervisor, by shell and by MCP. */
import { delimiter, join } from "node:path";
import type { Turn } from "../../../providers/contract.ts";
import { TURN_VARIABLE } from "../../variables.ts";
import { checksum } from "../../checksum.ts";
import { ifExists } from "../../error.ts";
import { homeFolder, launcherScript, replaceFile } from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";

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

export type ToolName = typeof TOOL_NAMES[number] | "run";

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
  { timeoutMs, hasRunTool }: { timeoutMs: number; hasRunTool?: boolean },
): Pick<Turn, "mcp" | "teamCommands"> {
  const command = join(launchers, "lmctl");
  const tools = [...TOOL_NAMES, ...hasRunTool ? ["run"] : []];
  return {
    mcp: {
      name: "lmctl",
      command,
      args: [hasRunTool ? "internal-mcp-with-run" : "mcp"],
      envNames: [TURN_VARIABLE],
      tools,
      timeoutMs,
    },
    teamCommands: [...tools, "prompt"].map((name) => `lmctl ${name.replace("_", " ")}`),
  };
}

/**
 * A folder with an `lmctl` in it that starts this same program, however it was started itself.
 * The folder is named for the script, so different installs never overwrite each other's.
 */
export function launcherFolder(self: readonly string[]): string {
  // An MCP server may get no more of the environment than HOME and PATH.
  const cache = Deno.env.get("DENO_DIR");
  const script = launcherScript(self, cache ? [`export DENO_DIR=${shellWord(cache)}`] : []);
  const folder = homeFolder("bin", checksum(script));
  const path = join(folder, "lmctl");
  if (ifExists(() => Deno.readTextFileSync(path)) !== script) replaceFile(path, script, 0o700);
  return folder;
}
