import assert from "node:assert/strict";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const SEED = Deno.env.get("PROPERTY_SEED") ?? "1";
const RUNS = Deno.env.get("PROPERTY_RUNS") ?? "20";

Deno.test("every change that git doesn't ignore is carried or named: diff, sync, landing, merge", async () => {
  await using box = new Sandbox();
  await box.git(["version"]);
  const program = `${import.meta.dirname}/carried_or_named.ts`;
  const args = ["run", "-qA", "--no-check", "--config", `${ROOT}/deno.json`, program, SEED, RUNS];
  const { code, stdout, stderr } = await box.spawn(Deno.execPath(), args).done;
  assert.equal(code, 0, stderr);
  const { carried, named } = JSON.parse(stdout);
  assert.ok(carried > 0 && named > 0, `both outcomes should have come up: ${stdout}`);
});
