import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a clone has no sessions, and no sessiondir that ties it to the original", async () => {
  await using box = new Sandbox();
  const team = (a = "", b = "", c = "") =>
    `\uFEFFNotes\r\n_MEMBER_ alias=A provider=mock${a} # boss\r\n` +
    `_MEMBER_ alias=B${b} provider=mock sessiondir=api\r\n_MEMBER_ alias=C worktree=yes${c}`;
  const own = ` sessionid=1 sessiondir="${box.dir}/"`;
  box.write("t.lmctl", team(own, " sessionid=2", " sessiondir=/trees/c"));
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
