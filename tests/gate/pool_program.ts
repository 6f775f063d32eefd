/** Holds a pool of checkouts in its folder, and answers each line of input with a line of output. */
import { createInterface } from "node:readline";
import { Liveness } from "../../team/base/locks/mod.ts";
import { CleanCheckouts, runHooks, tryHooks } from "../../team/gate/runner/mod.ts";

using liveness = new Liveness();
const options = { checkout: Deno.cwd(), folder: "", ...JSON.parse(Deno.args[0]) };
await using pool = new CleanCheckouts({ ...options, owner: liveness.owner });
const verbs = {
  run: (job) => pool.run(job),
  runHooks: (job) => runHooks(pool, job),
  tryHooks: (job) => tryHooks(pool, job),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, verb, job } = JSON.parse(line);
  verbs[verb]({ timeoutMs: 600_000, signal: new AbortController().signal, ...job }).then(
    (result) => console.log(JSON.stringify({ id, result })),
    (thrown) => console.log(JSON.stringify({ id, error: thrown.stack })),
  );
}
