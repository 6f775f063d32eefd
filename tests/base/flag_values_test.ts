import assert from "node:assert/strict";
import { checksIn, RequestFlags } from "../../team/api/operations/fields.ts";
import { parseJson } from "../../team/json.ts";

const request = (fields: object) => parseJson(JSON.stringify(fields));

Deno.test("a script's globs and counts are read as the flags are", () => {
  const { protect } = checksIn(request({ protect: ["*.{ts,js}", "./tests/**"] }));
  assert.deepEqual(protect, ["*.ts", "*.js", "tests/**"]);
  assert.equal(checksIn(request({ protect: [] })).protect, undefined);
  assert.throws(() => checksIn(request({ protect: ["/etc"] })), /--protect is wrong/);
  assert.throws(() => checksIn(request({ rounds: "101" })), /--rounds is "101".* from 1 to 100/);
});

Deno.test("a script's time limit may be a fraction, 0 or Infinity, but must be a number", () => {
  const limit = (timeoutMs: string) =>
    new RequestFlags(request({ timeoutMs })).timeLimit("timeout");
  assert.deepEqual(["1.5", "0", "Infinity"].map(limit), [2, Infinity, Number.MAX_SAFE_INTEGER]);
  assert.throws(() => limit("NaN"), /--timeout is "NaNms"/);
});
