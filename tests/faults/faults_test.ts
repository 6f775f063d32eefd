/**
 * `FAULT_SEED` and `FAULT_KILLS` set the round. A seed fixes each user's commands and the choice of
 * victims and signals, but the system decides how the processes interleave.
 */
import assert from "node:assert/strict";
import { runLiveRound } from "./live/round.ts";
import { runRound } from "./round.ts";
import { runTaskRound } from "./tasks/round.ts";

const seed = Number(Deno.env.get("FAULT_SEED") ?? 1);
const kills = Number(Deno.env.get("FAULT_KILLS") ?? 60);

Deno.test(`nothing is lost or stuck after ${kills} kills (seed ${seed})`, async () => {
  assert.ok(Number.isInteger(seed) && kills > 0, "FAULT_SEED and FAULT_KILLS must be numbers");
  const { faults, counts } = await runRound({ seed, kills });
  console.log(counts);
  assert.deepEqual(faults, []);
});

// By default that is enough for each step to be struck once.
const runKills = Math.ceil(kills * 0.45);

Deno.test(`no task is lost, lands twice or lands unchecked after ${runKills} kills (seed ${seed})`, async () => {
  const { faults, counts } = await runTaskRound({ seed, kills: runKills, remote: "bare" });
  console.log(counts);
  assert.deepEqual(faults, []);
});

const liveKills = Math.ceil(kills / 15);

Deno.test(`no steering or answer is lost or repeated, and nothing runs unapproved (seed ${seed})`, async () => {
  const { faults, counts } = await runLiveRound({ seed, kills: liveKills });
  console.log(counts);
  assert.deepEqual(faults, []);
});
