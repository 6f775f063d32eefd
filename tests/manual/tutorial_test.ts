import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, Sandbox } from "../support/sandbox.ts";

/**
 * The page's `sh` blocks are run, and a `text` block holds lines that the block before it prints.
 * Blocks marked `bash` install lmctl or need a real provider, so they are not run.
 */
function stepsOfTutorial() {
  const page = Deno.readTextFileSync(join(ROOT, "docs", "tutorial.md"));
  const steps = [];
  for (const [, language, body] of page.matchAll(/^```(\w*)\n(.*?)^```/gms)) {
    if (language === "sh") steps.push({ commands: body, prints: [] });
    if (language === "text") steps.at(-1).prints.push(...body.trimEnd().split("\n"));
  }
  return steps;
}

Deno.test("the tutorial's commands print what it says, and end with reviewed work merged", async () => {
  await using box = new Sandbox();
  box.link("grep");
  await box.git(["--version"]);
  const codes = [];
  for (const { commands, prints } of stepsOfTutorial()) {
    const cwd = box.exists("shop") ? "shop" : ".";
    const { code, stdout, stderr } = await box.spawn("sh", ["-ec", commands], { cwd }).done;
    for (const line of prints) assert.ok(stdout.includes(line), `${commands}\n${stdout}${stderr}`);
    if (code !== 0) codes.push([code, commands.trimEnd().split("\n").at(-1)]);
  }
  assert.deepEqual(codes, [[1, "lmctl task run"]], "only the first run of the tasks fails");
  assert.equal(box.read("shop/cake.txt").trim(), "cake 5");
  assert.match(
    await box.ok(["task", "show", "t2"], { cwd: "shop" }),
    /Round 4 +passed[^]*Reviewer:[^]*VERDICT: approve/,
  );
});
