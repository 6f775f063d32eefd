import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("quickrun plans, seeds and hands over the task, then reuses the team", async () => {
  await using box = new Sandbox();
  const first = await box.run(["quickrun", "!ask Coder !say done", "--provider", "mock"]);
  assert.deepEqual([first.code, first.stdout], [0, "done\n"]);
  const seeded = box.read("project.lmctl");
  assert.equal(seeded.match(/sessionid=/g)?.length, 3);
  assert.equal((await box.run(["quickrun", "!turns"])).stdout, "3\n");
  assert.equal(box.read("project.lmctl"), seeded);
});

Deno.test("with no CLI installed, quickrun says how to get one and offers mock", async () => {
  await using box = new Sandbox();
  const { code, stderr } = await box.run(["quickrun", "task"]);
  assert.match(stderr, /npm install .*--provider mock/);
  assert.deepEqual([code, [...Deno.readDirSync(box.dir)]], [1, []]);
});

Deno.test("--provider mock never runs the paid team that is in the folder", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", "_MEMBER_ alias=Lead provider=claude");
  const { code, stderr } = await box.run(["quickrun", "task", "--provider", "mock"]);
  assert.match(stderr, /t\.lmctl already has a team, on other providers/);
  assert.equal(code, 1);
});

Deno.test("--max-turns covers the calls that the task sets off", async () => {
  await using box = new Sandbox();
  const args = ["quickrun", "!ask Coder !say done", "--provider=mock", "--max-turns=1"];
  assert.match((await box.run(args)).stdout, /--max-turns/);
});

Deno.test("quickrun is refused inside a turn", async () => {
  await using box = new Sandbox();
  const { code, stderr } = await box.run(["quickrun", "task"], { env: { LMCTL_TURN: "set" } });
  assert.match(stderr, /inside a turn.*plan.*seed.*chat/s);
  assert.equal(code, 1);
});

Deno.test("--provider mock never runs a team that the folder's points to", async () => {
  await using box = new Sandbox();
  box.write("paid/t.lmctl", "_MEMBER_ alias=Lead provider=claude");
  box.write("t.lmctl", "_MEMBER_ alias=Lead teamfile=paid/t.lmctl");
  assert.match(await box.fails(["quickrun", "task", "--provider=mock"]), /on other providers/);
});

Deno.test("an empty --provider is refused, and doesn't mean the installed CLIs", async () => {
  await using box = new Sandbox();
  for (const args of [["quickrun", "task"], ["plan"]]) {
    assert.match(await box.fails([...args, "--provider", ""], { code: 2 }), /names no provider/);
  }
  assert.deepEqual([...Deno.readDirSync(box.dir)], []);
});
