import assert from "node:assert/strict";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";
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
