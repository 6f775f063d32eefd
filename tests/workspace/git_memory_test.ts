import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const RUNS = 400;

/** It has a process of its own, since tests that run side by side share their memory. */
const SCRIPT = `
import { git } from ${JSON.stringify(import.meta.resolve("../../team/base/git/run_git.ts"))};
const rssAfter = async (runs) => {
  for (let n = 0; n < runs; n++) await git(".", ["--version"]);
  return Deno.memoryUsage().rss;
};
const before = await rssAfter(20);
console.log(String(await rssAfter(${RUNS}) - before));
`;

Deno.test("a git command that has ended holds no memory", async () => {
  await using box = new Sandbox();
  const args = ["run", "-qA", "--no-config", box.write("loop.js", SCRIPT)];
  const { code, stdout, stderr } = await box.spawn(Deno.execPath(), args).done;
  assert.equal(code, 0, stderr);
  // The young heap takes some room as it warms up. A run that keeps its buffers takes over 128 KiB.
  const kibARun = parseInt(stdout) / RUNS / 1024;
  assert.ok(kibARun < 80, `each run added ${kibARun.toFixed()} KiB`);
});
