import assert from "node:assert/strict";
import { nextTry, NO_TRIES, type RetryRules } from "../../team/base/policy/retry.ts";

const NOW = 1_000_000;

/** The pauses before each further try, when every try fails in the same way. */
function pauses(failure: Parameters<typeof nextTry>[0], rules: RetryRules, most = 12) {
  const found: number[] = [];
  for (let history = NO_TRIES; found.length < most;) {
    const retry = nextTry(failure, history, { ...rules, now: NOW });
    if (!retry) break;
    found.push(retry.at - NOW);
    history = retry.history;
  }
  return found;
}

const limit = (resetAt?: number) => ({ kind: "upstream_throttled" as const, resetAt });

Deno.test("with no rules nothing is tried again", () => {
  assert.deepEqual(pauses({ kind: "provider_error" }, {}), []);
  assert.deepEqual(pauses(limit(NOW + 5000), {}), []);
});

Deno.test("a failure is tried again as often as the rules say, if they cover its kind", () => {
  assert.deepEqual(pauses({ kind: "timeout" }, { retries: 2 }), [1000, 2000]);
  assert.deepEqual(pauses({ kind: "interrupted" }, { retries: 2, kinds: ["timeout"] }), []);
});

Deno.test("a limit is waited for if it lifts in time, and uses up no retry", () => {
  assert.deepEqual(pauses(limit(NOW + 5000), { waitUntil: NOW + 6000 }, 2), [5000, 5000]);
  assert.deepEqual(pauses(limit(NOW + 5000), { waitUntil: NOW + 5000, retries: 3 }), []);
  assert.deepEqual(pauses(limit(NOW + 1), { waitUntil: Infinity }, 1), [1000]);
});

Deno.test("a limit with no reset time is probed at growing intervals, up to a total", () => {
  const rules = { waitUntil: Infinity, probe: { firstMs: 100_000, totalMs: 900_000 } };
  assert.deepEqual(pauses(limit(), rules), [100_000, 200_000, 300_000, 300_000]);
  assert.deepEqual(pauses(limit(), { waitUntil: Infinity }, 3), [1000, 2000, 4000]);
  assert.deepEqual(pauses({ ...limit(), vague: true }, { waitUntil: Infinity }), []);
  assert.deepEqual(pauses(limit(NOW - 1), rules, 3), [1000, 2000, 4000]);
});

Deno.test("an overload backs off with jitter, and never until a quota's reset", () => {
  const overload = { ...limit(NOW + 86_400_000), cause: "overloaded" as const };
  const rules = { waitUntil: Infinity, jitter: 0.5 };
  assert.deepEqual(pauses(overload, rules, 3), [1500, 3000, 6000]);
  assert.equal(Math.max(...pauses(overload, rules, 30)), 450_000);
  assert.deepEqual(pauses(overload, {}), []);
});

Deno.test("billing, a full context and an old CLI are never tried again", () => {
  for (const cause of ["billing", "context_full", "cli_too_old"] as const) {
    for (const kind of ["upstream_throttled", "provider_error"] as const) {
      assert.deepEqual(pauses({ kind, cause }, { waitUntil: Infinity, retries: 3 }), []);
    }
  }
});
