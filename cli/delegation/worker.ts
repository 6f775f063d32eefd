import { asError } from "../../team/error.ts";
import { JsonConnection } from "../../team/base/supervisor/mod.ts";
import { defineCommand } from "../command.ts";

/** The process that `--detach` starts. It takes one command from its parent, and outlives it. */
export default defineCommand({
  usage: "",
  examples: [],
  flags: {},
  arity: [0, 0],
  async run(_, context): Promise<void> {
    const connection = new JsonConnection(Deno.stdin.readable, Deno.stdout.writable);
    const caller = await context.caller().catch(asError);
    if (caller instanceof Error) return void await connection.send({ problem: caller.explanation });
    connection.send({ ready: true });
    await caller.runtime.commands.serve(connection, caller);
  },
});
