import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { after, every } from "../../team/time.ts";

Deno.test("a wait for a moment that has passed prints nothing", async () => {
  const time = new URL("../../team/time.ts", import.meta.url);
  const code = `import { settlesWithin, sleep } from "${time}";
    await sleep(-5); await settlesWithin(sleep(20), -5); console.log("over");`;
  const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", "--no-config", code],
  }).output();
  assert.deepEqual([stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)), [
    "over\n",
    "",
  ]);
});

Deno.test("a timer calls back until it is disposed of, whether its wait is short or long", async () => {
  const calls = [];
  for (const ms of [0, 60_000]) after(ms, () => calls.push("cancelled"))[Symbol.dispose]();
  await new Promise((resolve) => {
    const timer = every(1, () => {
      if (calls.push("tick") < 3) return;
      timer[Symbol.dispose]();
      after(20, resolve);
    });
  });
  assert.deepEqual(calls, ["tick", "tick", "tick"]);
});

Deno.test("a timer's callback belongs to the work that set it", async () => {
  const works = new AsyncLocalStorage();
  const seen = new Promise((resolve) =>
    works.run("own", () => after(0, () => resolve(works.getStore())))
  );
  assert.equal(await seen, "own");
});
