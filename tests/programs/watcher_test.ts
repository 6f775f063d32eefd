import assert from "node:assert/strict";
import { Watcher } from "../../team/base/platform/watcher.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const options = { ignore: Deno.build.os !== "linux", sanitizeOps: false, sanitizeResources: false };
const start = () => new Watcher({ shell: () => ["/bin/sh"], cleanUp: ["true"] }, "{}");

/** Runs a script with a mark of its own, and asks the watcher at once what it left. */
async function leavesNothing(watcher: Watcher, script: string) {
  const mark = crypto.randomUUID();
  const child = new Deno.Command("sh", { args: ["-c", script], env: { MARK: mark } }).spawn();
  await child.status;
  return await watcher.findsNoneWith(`MARK=${mark}`, child.pid);
}

Deno.test("the watcher never misses what a script starts in the background", options, async () => {
  await using box = new Sandbox();
  const [watcher, fifo] = [start(), box.path("fifo")];
  await new Deno.Command("mkfifo", { args: [fifo] }).output();
  // What is left waits on the pipe, and ends when this closes it.
  using _pipe = Deno.openSync(fifo, { read: true, write: true });
  for (const left of ["cat", "env env env cat", "sh -c 'cat <&3 &'", "setsid -f cat"]) {
    for (let round = 0; round < 10; round++) {
      const script = `exec 3<${fifo}; ${left} <&3 >/dev/null 2>&1 &`;
      assert.equal(await leavesNothing(watcher, script), false, left);
    }
  }
  // It is never sure while other processes start.
  await until("it is sure of a script that left nothing", () => leavesNothing(watcher, ":"));
  watcher.dismiss();
});

Deno.test("a watcher that has been killed never says that nothing is left", options, async () => {
  const watcher = start();
  watcher.dismiss();
  assert.equal(await leavesNothing(watcher, ":"), false);
});
