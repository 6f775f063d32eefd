/**
 * `FAULT_SEED` and `FAULT_KILLS` set the round. A seed fixes each user's commands and the choice of
 * victims and signals, but the system decides how the processes interleave.
 */
import assert from "node:assert/strict";
import { runRound } from "./round.ts";

const seed = Number(Deno.env.get("FAULT_SEED") ?? 1);
const kills = Number(Deno.env.get("FAULT_KILLS") ?? 60);

Deno.test(`nothing is lost or stuck after ${kills} kills (seed ${seed})`, async () => {
  assert.ok(Number.isInteger(seed) && kills > 0, "FAULT_SEED and FAULT_KILLS must be numbers");
  const { faults, counts } = await runRound({ seed, kills });
  console.log(counts);
  assert.deepEqual(faults, []);
});
