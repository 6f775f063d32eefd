import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";

Deno.test("task run --follow sends its next check to a runner that was set while it waited", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock worktree=yes\n");
  box.writeScript(`${box.bin}/ssh`, "#!/bin/sh\necho 'the stand-in refuses' >&2; exit 255\n");
  await box.add("first", "!write a.txt a");
  const run = box.start(["task", "run", "--follow", "--check", "true"]);
  await until("it lands", () => box.query("SELECT 1 FROM tasks WHERE state = 'landed'").length);
  box.write(`${box.lmctlHome}/config.toml`, 'runner = "lab"\n[runners.lab]\nssh = ["build1"]\n');
  await box.add("second", "!write b.txt b");
  assert.match((await run.done).stderr, /the stand-in refuses/);
  assert.match((await box.states()).second, /^queued/);
});
