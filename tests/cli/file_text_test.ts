import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a task list, a plan, a message and the settings in UTF-16 are refused alike", async () => {
  await using box = await Sandbox.seeded();
  const refusal = /it isn't UTF-8 text \(it looks like UTF-16.*\nhint: save it as UTF-8/;
  for (const bom of ["", "\uFEFF"]) {
    const bytes = Buffer.from(`${bom}- A\n`, "utf16le");
    box.write("wide.txt", bytes);
    assert.match(await box.fails(["task", "add", "--from", "wide.txt"]), refusal);
    assert.match(await box.fails(["flow", "mock", "--plan", "wide.txt"]), refusal);
    assert.match(await box.fails(["chat", "Lead", "--prompt-file", "wide.txt"]), refusal);
    const config = box.write(`${box.lmctlHome}/config.toml`, bytes);
    assert.match(await box.fails(["chat", "Lead", "hi"]), refusal);
    Deno.removeSync(config);
  }
});
