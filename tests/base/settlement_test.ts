import assert from "node:assert/strict";
import { LmctlError } from "../../team/error.ts";
import { settlementOf } from "../../team/base/policy/settlement.ts";

const error = new LmctlError("provider_error", "it broke");
const queued = (attempts: number) => ({ inLane: 1, attempts });

Deno.test("a direct message shares its turn's fate", () => {
  const direct = { inLane: 0, attempts: 1 };
  assert.deepEqual(settlementOf(direct, { reply: "hi" }, 0), { state: "delivered" });
  assert.deepEqual(settlementOf(direct, { error }, 0), { state: "failed", error });
});

Deno.test("a queued message gets three tries, and is then parked", () => {
  const states = [1, 2, 3].map((attempts) => settlementOf(queued(attempts), { error }, 0));
  assert.deepEqual(states, [
    { state: "queued", error, attempts: 1, notBefore: 1000 },
    { state: "queued", error, attempts: 2, notBefore: 2000 },
    { state: "failed", error },
  ]);
});

Deno.test("a stop parks a queued message, and a shutdown gives its try back", () => {
  assert.equal(settlementOf(queued(1), { error, cutOffBy: "stop" }, 0).state, "failed");
  assert.deepEqual(settlementOf(queued(3), { error, cutOffBy: "shutdown" }, 0), {
    state: "queued",
    error,
    attempts: 2,
  });
});

Deno.test("a usage limit costs a queued message no try", () => {
  for (const [resetAt, notBefore] of [[90_000, 90_000], [undefined, 60_000]]) {
    const error = new LmctlError("upstream_throttled", "limit", { resetAt });
    const expected = { state: "queued", error, attempts: 2, notBefore };
    assert.deepEqual(settlementOf(queued(3), { error }, 0), expected);
  }
});
