import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const TURNS = 20;
const from = (path: string) => JSON.stringify(import.meta.resolve(`../../team/${path}`));

/** Like the relay, it runs every turn under one signal and keeps the member warm. */
const SCRIPT = `
import { chat } from ${from("talk/mail/mod.ts")};
import { openRuntime } from ${from("api/operations/open_runtime.ts")};
await using runtime = await openRuntime({});
const caller = { runtime, cwd: Deno.cwd(), signal: new AbortController().signal };
const heapAfter = async (turns) => {
  for (let n = 0; n < turns; n++) {
    await chat(caller, { address: "Coder", text: "!sleep 0\\n!say " + "x".repeat(2 ** 18) });
  }
  // What a weak reference points to lives until the next task.
  for (let n = 0; n < 3; n++) await new Promise((resolve) => setTimeout(resolve, 0, gc()));
  return Deno.memoryUsage().heapUsed;
};
const before = await heapAfter(3);
console.log(String(await heapAfter(${TURNS}) - before));
`;

Deno.test("a turn that has ended holds no memory", async () => {
  await using box = await Sandbox.seeded();
  const args = ["run", "-qA", "--no-config", "--v8-flags=--expose-gc", box.write("a.js", SCRIPT)];
  const { code, stdout, stderr } = await box.spawn(Deno.execPath(), args).done;
  assert.equal(code, 0, stderr);
  const kibATurn = parseInt(stdout) / TURNS / 1024;
  assert.ok(kibATurn < 128, `each turn with a message of 256 KiB added ${kibATurn.toFixed()} KiB`);
});
