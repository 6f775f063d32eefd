import assert from "node:assert/strict";
import { exitFailure, failure } from "../../providers/adapter/failure.ts";
import { resetTime } from "../../providers/adapter/reset_time.ts";
import { KNOWN_FAILURES } from "./support/known_failures.ts";

for (const [cli, cases] of Object.entries(KNOWN_FAILURES)) {
  Deno.test(`the known failure messages of ${cli} are read rightly`, () => {
    for (const [message, meaning] of cases) {
      const { kind, cause, resetAt, modelOnly } = failure(message);
      const read = [kind, cause, resetAt && "reset", modelOnly && "model"];
      assert.equal(read.filter(Boolean).join(" "), meaning, message);
    }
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
    "Try again in ~143 min.": new Date(2026, 11, 25, 21, 53),
    "will reset in 2 hours and 5 minutes": new Date(2026, 11, 25, 21, 35),
    "to reset on April 20, 2027 at 2:00 AM or": new Date(2027, 3, 20, 2, 1),
    "to reset on April 20, 2027.": new Date(2027, 3, 20, 0, 1),
    "resets 12am": new Date(2026, 11, 26, 0, 1),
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

Deno.test("a reset time that has only just passed means another try soon", () => {
  const cases = [
    ["resets 4:47am", new Date(2026, 11, 27, 4, 50)],
    ["resets Dec 27, 4:47am", new Date(2026, 11, 27, 4, 50)],
    ["resets Dec 26, 4:47am", new Date(2026, 11, 27, 4, 50)],
    ["try again at Dec 27th, 2026 4:47 AM.", new Date(2026, 11, 27, 4, 50)],
    ["resets 11:58pm", new Date(2026, 11, 27, 0, 2)],
    ["resets Dec 31, 11:58pm", new Date(2027, 0, 1, 0, 2)],
  ];
  for (const [text, now] of cases) assert.equal(resetTime(text, now) - now, 60_000, text);
  const evening = new Date(2026, 11, 27, 23, 50);
  assert.equal(resetTime("resets 4:47am", evening), new Date(2026, 11, 28, 4, 48).getTime());
});

Deno.test("a reset time is in the zone that it names, and unknown if that zone is", () => {
  const now = new Date("2026-12-25T19:30Z");
  const cases = {
    "resets 12am (UTC)": "2026-12-26T00:01Z",
    "resets 5am (Asia/Tokyo)": "2026-12-25T20:01Z",
    "resets Jul 2, 2027 at 3pm (America/Argentina/Buenos_Aires)": "2027-07-02T18:01Z",
    "try again at 3:30 PM PST.": "2026-12-25T23:31Z",
    "try again at 22:15 GMT+2": "2026-12-25T20:16Z",
    "You will regain access on 2027-02-01 at 00:00 UTC.": "2027-02-01T00:01Z",
    "resets at 2027-02-01T10:00:30.5Z": "2027-02-01T10:00:30Z",
    "resets at 2027-02-01 10:00:30+05:30": "2027-02-01T04:30:30Z",
  };
  for (const [text, time] of Object.entries(cases)) {
    assert.equal(resetTime(text, now), Date.parse(time), text);
  }
  for (const text of ["resets 9pm (Mars/Olympus)", "resets 9pm IST", "resets 2027-13-01"]) {
    assert.equal(resetTime(text, now), undefined, text);
  }
});
