/** What a provider is given so that its agent can reach the supervisor, by shell and by MCP. */
import { delimiter, dirname, join } from "node:path";
import type { Turn } from "../../../providers/contract.ts";
import { TURN_VARIABLE } from "../../variables.ts";
import { onDisk } from "../../error.ts";
import {
  homeFolder,
  isGone,
  launcherScript,
  removePath,
  textIfExists,
  writeDraft,
} from "../../base/platform/mod.ts";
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
 * Each script gets the first number that is free, so installs never overwrite each other's.
 */
export function launcherFolder(self: readonly string[]): string {
  // An MCP server may get no more of the environment than HOME and PATH.
  const cache = Deno.env.get("DENO_DIR");
  const script = launcherScript(self, cache ? [`export DENO_DIR=${shellWord(cache)}`] : []);
  const bin = homeFolder("bin");
  for (let n = 1;; n++) {
    const folder = join(bin, String(n));
    if (isGone(folder)) placeLauncher(folder, script);
    if (textIfExists(join(folder, "lmctl")) === script) return folder;
  }
}

/** The folder appears whole, unless another process has made it meanwhile. */
function placeLauncher(folder: string, script: string): void {
  onDisk(`write ${folder}`, () => {
    const draft = Deno.makeTempDirSync({ dir: dirname(folder), prefix: "." });
    try {
      writeDraft(join(draft, "lmctl"), script, 0o700);
      Deno.renameSync(draft, folder);
    } catch (thrown) {
      removePath(draft);
      if (isGone(folder)) throw thrown;
    }
  });
}
