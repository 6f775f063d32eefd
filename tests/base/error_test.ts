import assert from "node:assert/strict";
import { nextTry, NO_TRIES } from "../../team/base/policy/mod.ts";
import { asError } from "../../team/error.ts";
import { inProvider } from "../../team/programs/process/mod.ts";

Deno.test("a bug of lmctl's says so, with its stack, and is never tried again", () => {
  const error = asError(new TypeError("x is not a function"));
  assert.equal(error.kind, "bug");
  assert.match(error.message, /^lmctl hit a bug of its own: TypeError: x is .*\n +at .*error_test/);
  assert.equal(nextTry(error, NO_TRIES, { now: 0, retries: 5, waitUntil: Infinity }), undefined);
});

Deno.test("the same error from a provider's code is the provider's failure", async () => {
  const thrown = inProvider(() => Promise.reject(new TypeError("x is not a function")));
  const error = await thrown.catch(asError);
  assert.deepEqual([error.kind, error.message], ["provider_error", "x is not a function"]);
  assert.ok(nextTry(error, NO_TRIES, { now: 0, retries: 1 }));
});

Deno.test("a failure of the file system is a plain error that names the file", async () => {
  const missing = await Deno.readFile("/no/such/file").catch(asError);
  assert.equal(missing.kind, "storage");
  assert.match(missing.message, /^No such file[^\n]*\/no\/such\/file'$/);
  // Deno has no class for this one.
  assert.equal((await Deno.readFile("x".repeat(300)).catch(asError)).kind, "storage");
});
