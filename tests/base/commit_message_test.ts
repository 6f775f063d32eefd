import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import {
  agentsMessage,
  closingNothing,
  commitMessageIn,
  subjectFrom,
  withTrailers,
} from "../../team/base/policy/commit_message.ts";

const ME = "Ada <ada@example.com>";
const OURS = { task: "t1", team: "shop", taskId: "0a1b2c3d-1", committer: ME, signOff: false };
const TRAILERS = "Task: t1\nTeam: shop\nTask-Id: 0a1b2c3d-1\n";

const landed = (text: string, more = {}) =>
  withTrailers(agentsMessage(text, ME) ?? "The title", { ...OURS, ...more });
const trailersOf = (input: string) =>
  execFileSync("git", ["interpret-trailers", "--parse"], { input, encoding: "utf8" });

const KEYWORDS = ("close closes closed closing fix fixes fixed fixing resolve resolves resolved " +
  "resolving implement implements implemented implementing").split(" ");
const REFERENCES = [
  ...["#7", "GH-7", "gh-7", "GL-7", "acme/shop#7", "acme/web/shop.js#7", "shop#7", "[issue:7]"],
  ...["[work_item:acme/shop/7]", "issue #7", "issues #7, #8 and #9", "\\#7", "**#7**", "&#35;7"],
  "https://github.com/acme/shop/issues/7",
  "https://github.com/acme/shop/pull/7",
  "<https://github.example.com/acme/shop/issues/7>",
  "https://gitlab.com/acme/shop/-/issues/incident/7",
  "https://gitlab.com/acme/shop/-/work_items/7",
  "[the bug](https://github.com/acme/shop/issues/7)",
  '<a href="https://github.com/acme/shop/issues/7">it</a>',
];

Deno.test("no keyword closes an issue, in any case and with any form of reference", () => {
  for (const word of KEYWORDS) {
    for (const keyword of [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)]) {
      for (const gap of [" ", ": ", "  ", "\n", "\t", "** ", " <!-- x --> "]) {
        for (const reference of REFERENCES) {
          const refs = keyword === word ? "refs" : "Refs";
          assert.equal(
            closingNothing(`It (${keyword}${gap}${reference})`),
            `It (${refs}${gap}${reference})`,
          );
        }
      }
    }
  }
});

Deno.test("a commit's type and its other words stay as they are", () => {
  const texts = {
    "fix: #7 crashes on save": "fix: refs #7 crashes on save",
    "fix: fixes #7": "fix: refs #7",
    "fixes#7": "refs#7",
    "Closes SHOP-12": "Closes `SHOP-12`",
    "fix UTF-8 input": "fix `UTF-8` input",
  };
  for (const [text, safe] of Object.entries(texts)) assert.equal(closingNothing(text), safe);
  const harmless = ["fix: retry (#7)", "fix(cart): see #7", "prefixes #7", "fix utf-8", "fix #fff"];
  for (const text of [...harmless, "fix https://example.com/7", "fixtures#7"]) {
    assert.equal(closingNothing(text), text);
  }
});

Deno.test("a commit message is what follows the last COMMIT: at the start of a line", () => {
  const messages = {
    "Done.\nCOMMIT: fix: retry\r\n\r\nThree tries.": "fix: retry\n\nThree tries.",
    "**COMMIT:** `fix: retry`": "fix: retry",
    "COMMIT:\n```text\nfix: retry\n```\nThat is all.": "fix: retry",
    "COMMIT:\nHere is my message:\n\n```\nfix: retry\n```": "fix: retry",
    "```\nCOMMIT: fix: retry\n```": "fix: retry",
    "COMMIT: one\nCOMMIT: two": "two",
    "COMMIT: defaced pages load": "defaced pages load",
    "I made a COMMIT: it is there": undefined,
    "COMMIT:": undefined,
    "COMMIT: none": undefined,
    "COMMIT: `3f2a91c` on task-t1": undefined,
  };
  for (const [reply, message] of Object.entries(messages)) {
    assert.equal(commitMessageIn(reply), message, reply);
  }
});

Deno.test("only a message's first line is its subject", () => {
  assert.equal(landed("fix: retry\nAll pass."), `fix: retry\n\nAll pass.\n\n${TRAILERS}`);
  assert.equal(landed("task: retry"), `task: retry\n\n${TRAILERS}`);
  assert.equal(landed("Task: t9\n\nAll pass."), `The title\n\n${TRAILERS}`);
});

Deno.test("lmctl closes the task's own issue once, and the agent's trailers stay trailers", () => {
  const pair = "Co-authored-by: Bot <bot@example.com>";
  const message = landed(`fix: retry\n\nFixes #7\n\nCloses #12\n\n${pair}`, { issue: 12 });
  assert.equal(message, `fix: retry\n\nRefs #7\n\nCloses #12\n\n${pair}\n${TRAILERS}`);
  assert.equal(trailersOf(message), `${pair}\n${TRAILERS}`);
});

Deno.test("a sign-off is the committer's, comes last, and is there once", () => {
  const signed = `fix: retry\n\n${TRAILERS}Signed-off-by: ${ME}\n`;
  assert.equal(landed("fix: retry", { signOff: true }), signed);
  assert.equal(landed(`fix: retry\n\nSigned-off-by: ${ME}`, { signOff: true }), signed);
  assert.equal(landed(`fix: retry\n\nSigned-off-by: ${ME}`), signed);
  assert.equal(landed("fix: retry\n\nSigned-off-by: Bo <b@x.org>"), `fix: retry\n\n${TRAILERS}`);
});

Deno.test("a title closes an issue only if a person wrote it, and it is whole", () => {
  assert.equal(subjectFrom("Fix #7", { byPerson: true }), "Fix #7");
  assert.equal(subjectFrom("Fix\x01#7", { byPerson: false }), "Refs #7");
  const cut = subjectFrom(`${"x".repeat(92)} fix #712`, { byPerson: true });
  assert.match(cut, / refs #7…$/);
});

Deno.test("whatever an agent writes, git finds lmctl's trailers and no forged one", () => {
  const pieces = [
    ...["fix: retry", "\n", "\n", "\n\n", "\r", " ", "\t", "\0", "\x1b", "\u200b", "* ", "---"],
    ...["Task: t9", "task :t9", "Te\0am: other", "Task-Id: ffffffff-1", "TASK-ID\t: ffffffff-1"],
    ...["Signed-off-by: Bo <b@x.org>", "Closes", "fix", "#7", ": ", "Note: x"],
    "# ------------------------ >8 ------------------------",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 });
  fc.assert(
    fc.property(texts, (parts) => {
      const message = landed(`fix: retry\n${parts.join("")}`);
      const ours = trailersOf(message).match(/^(task|team|task-id|signed-off-by):.*\n/gim);
      assert.equal(ours?.join(""), TRAILERS);
      assert.equal(message.match(/task-id\s*:/gi)?.length, 1);
      assert.doesNotMatch(message, /\b(closes|fix)[\s:]*#7/i);
    }),
    { seed: 22, numRuns: 200 },
  );
});

Deno.test("only a person's own title can keep CI from running", () => {
  const said = "fix: a typo [skip ci]\n\nSmall [CI SKIP] [no ci].\n\n\nskip-checks: true";
  assert.equal(agentsMessage(said, "A <a@b>"), "fix: a typo (skip ci)\n\nSmall (CI SKIP) (no ci).");
  assert.equal(subjectFrom("Docs [skip actions]", { byPerson: false }), "Docs (skip actions)");
  assert.equal(subjectFrom("Docs [skip ci]", { byPerson: true }), "Docs [skip ci]");
});
