import assert from "node:assert/strict";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";
import { isRunning } from "../support/processes.ts";
import { processesOf } from "../faults/processes.ts";

/** It dies before it has told its watcher of the command, which has had time to begin. */
const DIES_AT_ONCE = `
import { runShellCommand } from "${ROOT}/team/programs/process/shell_command.ts";
await runShellCommand(": > began", {
  dir: Deno.cwd(), policy: "unconfined", mark: "m", signal: new AbortController().signal,
  spawned() {
    new Deno.Command("sleep", { args: ["0.3"] }).outputSync();
    Deno.kill(Deno.pid, "SIGKILL");
  },
});`;

Deno.test("a command doesn't begin if lmctl dies before its watcher has the pid", async () => {
  await using box = new Sandbox();
  box.env.PATH += `:${ROOT}/cli`;
  const { code, stderr } = await box.spawn(Deno.execPath(), ["eval", DIES_AT_ONCE]).done;
  assert.equal(code, 137, stderr);
  await until("no process is left", async () => (await processesOf(box)).length === 0);
  assert.ok(!box.exists("began"));
});

/** The first tool leaves a daemon. lmctl dies before it has told its watcher of the last. */
const DIES_AFTER_TOOLS = `
import { startTool, watchChildrenWith } from "${ROOT}/team/base/platform/children.ts";
watchChildrenWith({ shell: () => ["/bin/sh"], cleanUp: ["lmctl", "internal-clean-up"] });
const start = (script) =>
  startTool("sh", { args: ["-c", script], env: Deno.env.toObject(), stdout: "null", stderr: "null" });
await start("sleep 600 & echo $! > daemon").status;
await new Promise((resolve) => setTimeout(resolve, 100));
for (const _ of [1, 2, 3]) start("exec sleep 600");
Deno.kill(Deno.pid, "SIGKILL");`;

Deno.test("a tool that the watcher never heard of ends too, but no earlier one's daemon", async () => {
  await using box = new Sandbox();
  const { code, stderr } = await box.spawn(Deno.execPath(), ["eval", DIES_AFTER_TOOLS]).done;
  assert.equal(code, 137, stderr);
  const daemon = Number(box.read("daemon"));
  try {
    await until("one process is left", async () => (await processesOf(box)).length <= 1);
    assert.ok(isRunning(daemon));
  } finally {
    Deno.kill(daemon, "SIGKILL");
  }
});
