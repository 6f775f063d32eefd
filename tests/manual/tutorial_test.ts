import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const PAGE = Deno.readTextFileSync(join(ROOT, "docs", "guide", "tutorial.md"));

/**
 * The page's `sh` blocks are run, and a `text` block holds lines that the block before it prints.
 * The block marked `bash` installs lmctl, so it is not run.
 */
function stepsOfTutorial() {
  const steps = [];
  for (const [, language, body] of PAGE.matchAll(/^```(\w*)\n(.*?)^```/gms)) {
    if (language === "sh") steps.push({ commands: body, prints: [] });
    if (language === "text") steps.at(-1).prints.push(...body.trimEnd().split("\n"));
  }
  return steps;
}

Deno.test("the tutorial's commands print what it says, and end with reviewed work merged", async () => {
  await using box = new Sandbox();
  for (const name of ["grep", "node", "npm"]) box.link(name);
  box.env.npm_config_update_notifier = "false";
  await box.git(["--version"]);
  const codes = [];
  for (const { commands, prints } of stepsOfTutorial()) {
    const cwd = box.exists("shop") ? "shop" : ".";
    const { code, stdout, stderr } = await box.spawn("sh", ["-ec", commands], { cwd }).done;
    for (const line of prints) assert.ok(stdout.includes(line), `${commands}\n${stdout}${stderr}`);
    if (code !== 0) codes.push([code, commands.trimEnd().split("\n").at(-1)]);
  }
  assert.deepEqual(codes, [[1, "lmctl task run"]], "only the first run of the tasks fails");
  assert.ok(!box.exists("shop/soup.txt"), "the dropped task is not merged");
  assert.equal(await box.git(["rev-list", "--count", "HEAD"], { cwd: "shop" }), "3");
  assert.match(
    await box.ok(["task", "show", "t2"], { cwd: "shop" }),
    /Round 4 +passed[^]*Reviewer:[^]*VERDICT: approve/,
  );
});

Deno.test("the tutorial teaches a dozen terms at most, and leans on no other", () => {
  const prose = PAGE.replace(/^```.*?^```/gms, "");
  const terms = prose.match(/\b_[a-z ]+_\b/g);
  assert.ok(terms.length <= 12, terms.join(" "));
  assert.doesNotMatch(
    prose,
    /\b(seed|session|turn|workspace|worktree|candidate|gate|grant|backlog)s?\b/i,
  );
});
