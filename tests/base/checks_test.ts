import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checksFor, stuckReasonIn, verdictIn } from "../../team/base/policy/checks.ts";
import { FIXED_KEYS, mayRunCommand, widenings } from "../../team/base/policy/grant.ts";

const GRANT: Parameters<typeof widenings>[0] = {
  access: "edit",
  allow: ["npm test"],
  provider: "mock",
  dir: "/project",
  worktree: false,
  check: "npm test",
  reviewer: "Reviewer",
  protect: ["golden/**"],
};

Deno.test("a member's keys apply only to changes, and what a call asks for always does", () => {
  const asked = { commands: ["make"] };
  assert.deepEqual(checksFor(asked, GRANT, false), {
    commands: ["make"],
    reviewers: [],
    protect: [],
  });
  assert.deepEqual(checksFor(asked, GRANT, true), {
    commands: ["npm test", "make"],
    reviewers: ["Reviewer"],
    protect: ["golden/**"],
  });
  assert.deepEqual(checksFor({ ...asked, replaces: ["check"] }, GRANT, true).commands, ["make"]);
});

Deno.test("adding, changing and dropping a check all go beyond a grant", () => {
  for (const key of FIXED_KEYS) {
    const [none, one, other] = [undefined, "a", "b"].map((value) => ({ ...GRANT, [key]: value }));
    for (const [asked, limit] of [[one, none], [none, one], [other, one]]) {
      assert.equal(widenings(asked, limit).length, 1, key);
    }
  }
});

Deno.test("allow= covers one plain command, and nothing that a shell would add to it", () => {
  assert.ok(mayRunCommand(GRANT, "npm test -- --grep=pay"));
  for (const more of ["; id", " && id", " | sh", " $(id)", " `id`", " > x", "\nid", "s"]) {
    assert.ok(!mayRunCommand(GRANT, `npm test${more}`), more);
  }
  assert.ok(!mayRunCommand({ ...GRANT, access: "read" }, "npm test"));
});

Deno.test("a verdict is the last line, in any case, with or without Markdown", () => {
  const approvals = [
    "VERDICT: approve",
    "verdict: Approve.",
    "**VERDICT: APPROVE**",
    "**Verdict:** approved",
    "## VERDICT: approve",
    "`VERDICT: approve`",
    "- VERDICT:approve",
  ];
  for (const line of approvals) assert.equal(verdictIn(`Fine.\r\n${line}\r\n \n`), "approve", line);
  assert.equal(verdictIn("VERDICT: approve\nOn second thought:\n_VERDICT: reject_"), "reject");
});

Deno.test("silence, a quoted verdict or a hedged one is no verdict", () => {
  const none = [
    "",
    "Looks good",
    "> VERDICT: approve",
    '"VERDICT: approve"',
    "+VERDICT: approve",
    "```\nVERDICT: approve\n```",
    "```\nVERDICT: approve",
    "VERDICT: approve\nThanks",
    "VERDICT: approve if fixed",
    "I won't say VERDICT: approve",
    "VERDICT: ~~approve~~",
  ];
  for (const review of none) assert.equal(verdictIn(review), undefined, review);
});

Deno.test("a review whose last line is no verdict never approves, whatever comes before it", () => {
  const parts = fc.constantFrom("VERDICT: approve", "\n", "\r\n", "```", "> ", "*", " ", "x", "\0");
  const text = fc.array(parts, { maxLength: 12 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(
      text,
      fc.constantFrom("No.", "> VERDICT: approve", "VERDICT: reject"),
      (a, last) => {
        assert.notEqual(verdictIn(`${a}\n${last}`), "approve");
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("an agent gives up only on its last line, however it is marked up", () => {
  const reasons = {
    "I tried.\nSTUCK: no API key": "no API key",
    "**STUCK:** no API key\r\n\r\n": "no API key",
    "`Stuck: the_flag is gone`": "the_flag is gone",
    "STUCK:": "it gave no reason",
    "STUCK: at first\nThen I found it.": undefined,
    "```\nSTUCK: an example": undefined,
    "> STUCK: a quotation": undefined,
    "I was never stuck: it is done": undefined,
  };
  for (const [reply, reason] of Object.entries(reasons)) {
    assert.equal(stuckReasonIn(reply), reason, reply);
  }
});
