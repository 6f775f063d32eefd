/** The command lines of programs that stand in for provider CLIs, for `Sandbox.program`. */
import { join } from "node:path";
import { ROOT } from "./sandbox.ts";

/** A sandbox has no registry settings, so what a stand-in imports is fetched here. */
export function standIn(file: string): string[] {
  const args = ["-q", "--config", join(ROOT, "deno.json"), join(ROOT, "tests", "support", file)];
  const fetched = new Deno.Command(Deno.execPath(), { args: ["cache", ...args] }).outputSync();
  if (!fetched.success) throw new Error(new TextDecoder().decode(fetched.stderr));
  return [Deno.execPath(), "run", "-A", ...args];
}

export const ACP_AGENT = standIn("acp_agent.ts");
