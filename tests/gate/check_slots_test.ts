import assert from "node:assert/strict";
import { CheckSlots } from "../../team/gate/mod.ts";

Deno.test("a slot goes to the lowest rank, and one that must be alone waits for all others", async () => {
  const slots = new CheckSlots(2);
  const held = new Map();
  const take = (name: string, wish = {}) =>
    slots.take({ signal: new AbortController().signal, ...wish })
      .then((slot) => held.set(name, slot), () => {});
  const after = async (...names: string[]) => {
    for (const name of names) held.get(name)[Symbol.dispose](), held.delete(name);
    await new Promise((resolve) => setTimeout(resolve));
    return [...held.keys()];
  };
  const stop = new AbortController();
  for (const name of ["a", "b", "late"]) take(name);
  take("second", { rank: () => -1, alone: true });
  take("ended", { rank: () => -3, signal: stop.signal });
  take("head", { rank: () => -2 });
  stop.abort();
  assert.deepEqual(await after(), ["a", "b"]);
  assert.deepEqual(await after("a"), ["b", "head"]);
  assert.deepEqual(await after("b"), ["head"]);
  assert.deepEqual(await after("head"), ["second"]);
  assert.deepEqual(await after("second"), ["late"]);
});
