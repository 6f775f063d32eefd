import assert from "node:assert/strict";
import { minifyOwnCode } from "../../scripts/build.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("minified code still disposes of a resource whose name is used only once", async () => {
  await using box = new Sandbox();
  const entry = box.write(
    "entry.ts",
    `export async function run(open) {
      { using file = open(); file.write(); }
      { await using file = open(); return await file.write(); }
    }`,
  );
  const module = { exports: {} };
  new Function("module", "exports", await minifyOwnCode(entry))(module, module.exports);
  const steps: string[] = [];
  const file = { write: () => steps.push("write"), [Symbol.dispose]: () => steps.push("close") };
  await module.exports.run(() => file);
  assert.deepEqual(steps, ["write", "close", "write", "close"]);
});
