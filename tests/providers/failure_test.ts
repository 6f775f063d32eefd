import assert from "node:assert/strict";
import { classify, exitFailure, failure } from "../../providers/adapter/failure.ts";
import { resetTime } from "../../providers/adapter/reset_time.ts";

const KINDS = {
  auth_required: [
    "Not logged in · Please run /login",
    "unexpected status 401 Unauthorized: no, url: http://127.0.0.1:4290/v1/responses",
    "[API Error: 401 bad key]",
    '{"name":"APIError","statusCode":401}',
    "401: nope",
    "No API key found for mock.",
  ],
  upstream_throttled: [
    "exceeded retry limit, last status: 429",
    "You've hit your 5-hour limit · resets 9:51pm (UTC)",
    "You’ve hit your usage limit.",
    "Credit balance is too low",
    "API Error: 529 Overloaded",
  ],
  model_unavailable: [
    "[API Error: 404 gone]",
    "ModelNotFoundError: x",
    "The 'gpt-9' model is not supported when using Codex with a ChatGPT account.",
  ],
  session_not_found: [
    "No conversation found with session ID: 401e",
    "thread/resume failed: no rollout found for thread id 0199 (code -32600)",
    "Error: Session not found",
  ],
  provider_error: [
    "TypeError at main.js:401:12",
    "wrote 429 bytes, then lost 127.0.0.1:404",
    "unexpected status 500 Internal Server Error",
    "unexpected status 403 Forbidden: not available in your region",
    "",
  ],
};

for (const [kind, messages] of Object.entries(KINDS)) {
  Deno.test(`messages that mean ${kind} are classed so`, () => {
    for (const message of messages) assert.equal(classify(message), kind, message);
  });
}

Deno.test("what the provider knows outranks the words of a message", () => {
  assert.equal(failure("quota", { status: 401 }).kind, "auth_required");
  assert.equal(failure("quota", { status: 401, kind: "timeout" }).kind, "timeout");
  assert.equal(failure("rate limit, retry in 5s", { resetAt: 7 }).resetAt, 7);
});

Deno.test("only a usage limit has a reset time", () => {
  assert.ok(failure("Rate limit reached. Try again in 20s").resetAt > Date.now());
  assert.equal(failure("It broke. Try again in 20s").resetAt, undefined);
});

Deno.test("an early exit is reported with its code and its error output", () => {
  assert.deepEqual(exitFailure("x", { code: 3, stderr: "Not logged in\n" }), {
    type: "failure",
    kind: "auth_required",
    message: "x exited with code 3 before it finished the turn: Not logged in",
  });
});

Deno.test("a reset time is read from a delay or a local time", () => {
  const now = new Date(2026, 11, 25, 19, 30);
  const cases = {
    "try again in 2h 5m.": new Date(2026, 11, 25, 21, 35),
    "Try again in 1 day, 3 hours": new Date(2026, 11, 26, 22, 30),
    "Please retry in 1.5s": new Date(2026, 11, 25, 19, 30, 1, 500),
    "try again in 250ms": new Date(2026, 11, 25, 19, 30, 0, 250),
    "exceeded retry limit; try again in 1m30s": new Date(2026, 11, 25, 19, 31, 30),
    "or try again at 9:49 PM.": new Date(2026, 11, 25, 21, 50),
    "resets 12am (UTC)": new Date(2026, 11, 26, 0, 1),
    "resets 12pm": new Date(2026, 11, 26, 12, 1),
    "resets Jan 2, 3pm": new Date(2027, 0, 2, 15, 1),
    "try again at Dec 29th, 2026 7:09 AM.": new Date(2026, 11, 29, 7, 10),
  };
  for (const [text, time] of Object.entries(cases)) {
    assert.equal(resetTime(text, now), time.getTime(), text);
  }
  for (const text of ["try again later", "retry 3 more times", "resets in 2 months", "at 9pm"]) {
    assert.equal(resetTime(text, now), undefined, text);
  }
});
