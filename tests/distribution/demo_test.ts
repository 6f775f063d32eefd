import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, Sandbox } from "../support/sandbox.ts";

Deno.test("the demo delegates and lands checked work on mock, says so, and leaves nothing behind", async () => {
  await using box = new Sandbox();
  const env = { TMPDIR: box.dir, LMCTL_TURN: "the turn of whoever runs the demo" };
  const args = ["task", "--config", join(ROOT, "deno.json"), "demo"];
  const { code, stdout, stderr } = await box.spawn(Deno.execPath(), args, { env }).done;
  assert.equal(code, 0, stdout + stderr);

  const commands = [...stdout.matchAll(/^\$ lmctl (\w+)/gm)].map(([, name]) => name);
  assert.deepEqual(commands, [
    "plan",
    "lint",
    "seed",
    "chat",
    "tail",
    "health",
    "task",
    "task",
    "task",
    "report",
  ]);
  assert.match(stdout, /Round 1 .*failed its check.*2 \+ 2 is not 5.*Round 2 +passed.*2 landed/s);
  assert.match(stdout, /scripted provider with no model behind it/);
  // No bubblewrap is on this PATH.
  if (Deno.build.os === "linux") assert.match(stdout, /^Left out: the sandbox.*\n.*bubblewrap/m);
  assert.match(stdout, /^Seeded 3 members$/m);
  assert.match(stdout, /^\$ cat hello\.txt\nHello from Coder$.*Lead → Coder/ms);
  assert.match(stdout, /lmctl quickrun ".*"\n$/);
  assert.deepEqual([...Deno.readDirSync(box.dir)], []);
  assert.equal(box.exists(box.lmctlHome), false);
});
