import type { Sandbox } from "../support/sandbox.ts";

/** The live processes that have a sandbox's HOME: all of them, or those among some pids. */
export async function processesOf({ home }: Sandbox, among?: number[]) {
  const scope = among ? ["eww", "-p", among.join(",")] : ["axeww"];
  const args = [...scope, "-o", "pid=", "-o", "command="];
  const { stdout } = await new Deno.Command("ps", { args }).output();
  return new TextDecoder().decode(stdout).split("\n")
    .filter((row) => `${row} `.includes(` HOME=${home} `))
    .map((row) => ({
      pid: parseInt(row),
      command: row.trim().slice(0, 120),
      detached: row.includes(" internal-worker "),
    }));
}
