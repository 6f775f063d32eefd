import { LmctlError } from "../../team/error.ts";
import { childEnv, findProgram } from "../../team/base/platform/mod.ts";
import { JsonConnection } from "../../team/base/supervisor/mod.ts";
import type { Context } from "../command.ts";
import { runRemotely } from "./client.ts";

/** Runs a command in a new lmctl that has no terminal, and returns when that one lets go. */
export async function runDetached(
  argv: readonly string[],
  context: Pick<Context, "channel" | "cwd">,
): Promise<number> {
  const path = findProgram("lmctl");
  const hint = "install it with `deno task install`, and put its folder first on PATH";
  if (!path) {
    throw new LmctlError("not_installed", "--detach starts `lmctl`, which is not on PATH", {
      hint,
    });
  }
  const worker = new Deno.Command("lmctl", {
    args: ["internal-worker"],
    clearEnv: true,
    env: childEnv(),
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
    detached: true,
  }).spawn();
  const connection = new JsonConnection(worker.stdout, worker.stdin);
  // Another program has the same name. It must not be sent the user's message.
  const greeting = await connection.receive();
  if (!greeting?.boolean("ready")) {
    const problem = greeting?.string("problem") ?? `${path} is not this lmctl; ${hint}`;
    throw new LmctlError("not_installed", `Cannot detach: ${problem}`);
  }
  return runRemotely(connection, argv, context);
}
