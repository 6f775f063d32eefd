/** Holds the setting's runners open for its folder, and answers each line of input with a line of output. */
import { createInterface } from "node:readline";
import { Liveness } from "../../team/base/locks/mod.ts";
import { openRunners } from "../../team/gate/runner/mod.ts";

using liveness = new Liveness();
await using runners = await openRunners(undefined, { owner: liveness.owner });
const place = { checkout: Deno.cwd(), folder: "", ...JSON.parse(Deno.args[0]) };
let running = new AbortController();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, verb, job } = JSON.parse(line);
  if (verb === "abort") {
    running.abort();
    running = new AbortController();
    continue;
  }
  const runner = runners.at({ ...place, ...job.place });
  runner[verb]({ timeoutMs: 600_000, signal: running.signal, ...job }).then(
    (result) => console.log(JSON.stringify({ id, result })),
    (thrown) => console.log(JSON.stringify({ id, error: thrown.stack })),
  );
}
