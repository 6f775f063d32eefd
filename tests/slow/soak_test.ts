/**
 * Keeps `task run --follow` and `serve start` at work for `SOAK_MINUTES`, and checks that neither
 * grows. `SOAK_SAMPLES` names a file that gets each sample as a line of JSON.
 */
import assert from "node:assert/strict";
import { sleep } from "../../team/time.ts";
import { processesOf } from "../faults/processes.ts";
import { EmberBox } from "../turn/live/support.ts";
import { until } from "../support/sandbox.ts";
import { judge } from "./soak/flatness.ts";
import { gauges, type Sample } from "./soak/gauges.ts";
import { Workload } from "./soak/workload.ts";

const MINUTES = Number(Deno.env.get("SOAK_MINUTES") ?? 30);
const SAMPLES_FILE = Deno.env.get("SOAK_SAMPLES");
/** A cycle has about 24 turns, so this gives 4,000 in 30 minutes. A busy machine does fewer. */
const CYCLE_MS = 10_800;
/** The rule looks at sixths of the samples. */
const FEWEST_CYCLES = 6;

Deno.test("a task run and the relay stay flat through thousands of turns", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using box = await EmberBox.withTeam({ Warm: "ember" });
  await using work = new Workload();
  await work.start(box);
  const measure = gauges(work);
  const samples: Sample[] = [];
  const began = Date.now();
  for (let n = 0; n < FEWEST_CYCLES || Date.now() < began + MINUTES * 60_000; n++) {
    await work.cycle(n);
    samples.push(await measure());
    if (SAMPLES_FILE) {
      Deno.writeTextFileSync(SAMPLES_FILE, `${JSON.stringify(samples[n])}\n`, { append: n > 0 });
    }
    await sleep(Math.max(0, began + (n + 1) * CYCLE_MS - Date.now()));
  }

  const { table, faults } = judge(samples);
  const kinds = work.rows("SELECT count(*) || ' ' || kind FROM turns GROUP BY kind");
  const minutes = ((Date.now() - began) / 60_000).toFixed(1);
  console.log(`${table}\n\n${samples.at(-1).turns} turns in ${minutes} minutes:`);
  console.log(kinds.flatMap(Object.values).join(", "));
  assert.deepEqual(faults, []);

  for (const running of [work.taskRun, work.served.relay]) {
    assert.doesNotMatch((await running.end()).stderr, /^\s+at .*:\d+/m);
  }
  await until("no process is left", async () => (await processesOf(box)).length === 0);
});
