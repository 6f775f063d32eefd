import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import mock from "../../providers/mock.ts";
import { queryProvider } from "../../team/programs/runtime/mod.ts";

const runtime = { liveness: { folder: "/nonexistent" }, settings: { accounts: new Map() } };
const place = { loaded: { provider: mock, program: [] }, dir: "/" };

// Deno keeps a script running while a signal that has yet to time out has a listener.
Deno.test("a look at a provider leaves no listener on its time limit", async () => {
  const signal = await queryProvider({ runtime }, place, async (host) => await host.signal);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

Deno.test("a look at a provider that never answers ends with its caller", async () => {
  const caller = new AbortController();
  const look = queryProvider(
    { runtime, signal: caller.signal },
    place,
    () => new Promise(() => {}),
  );
  caller.abort(new Error("cancelled"));
  await assert.rejects(look, /cancelled/);
});
