import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a clone has no sessions, and no sessiondir that ties it to the original", async () => {
  await using box = new Sandbox();
  const team = (a = "", b = "", c = "") =>
    `\uFEFFNotes\r\n_MEMBER_ alias=A provider=mock${a} # boss\r\n` +
    `_MEMBER_ alias=B${b} provider=mock sessiondir=api\r\n_MEMBER_ alias=C worktree=yes${c}`;
  const own = ` sessionid=1 sessiondir="${box.dir}/"`;
  box.write("t.lmctl", team(own, " sessionid=2", ` sessiondir=${box.lmctlHome}/worktrees/c`));
  const { code, stdout } = await box.run(["clone", "t.lmctl", "copy/"]);
  assert.deepEqual([code, stdout], [0, `${box.dir}/copy/t.lmctl\n`]);
  assert.equal(box.read("copy/t.lmctl"), team());
});

Deno.test("clone replaces nothing", async () => {
  const text = "_MEMBER_ alias=A provider=mock sessionid=1";
  await using box = new Sandbox();
  box.write("t.lmctl", text);
  const { code, stderr } = await box.run(["clone", "t.lmctl", "."]);
  assert.match(stderr, /already exists/);
  assert.deepEqual([code, box.read("t.lmctl")], [1, text]);
});

Deno.test("clone keeps a folder that the user chose, and warns if it is in the old one", async () => {
  await using box = new Sandbox();
  const text = `_MEMBER_ alias=A sessiondir=${box.dir}/api\n` +
    "_MEMBER_ alias=B worktree=yes sessiondir=/other/repository\n_MEMBER_ alias=C sessiondir=api\n";
  box.write("t.lmctl", text);
  const { stderr } = await box.run(["clone", "t.lmctl", "../copy/"]);
  assert.match(stderr, /^warning: \[A\] still runs in .*\/api, inside the old folder.*\n$/);
  assert.equal(box.read("../copy/t.lmctl"), text);
  assert.equal((await box.run(["clone", "t.lmctl", "beside.lmctl"])).stderr, "");
});

Deno.test("a line with the retired prefix loses its session too", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", "_SESSION_ alias=A provider=mock sessionid=1\n");
  await box.ok(["clone", "t.lmctl", "copy.lmctl"]);
  assert.equal(box.read("copy.lmctl"), "_MEMBER_ alias=A provider=mock\n");
});

Deno.test("clone warns of a name that may have been meant as a folder", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", "_MEMBER_ alias=A provider=mock\n");
  const { code, stdout, stderr } = await box.run(["clone", "t.lmctl", "shop"]);
  assert.deepEqual([code, stdout], [0, `${box.dir}/shop\n`]);
  assert.match(stderr, /^warning: .* doesn't end in \.lmctl.* end TO with \/\n$/);
});
