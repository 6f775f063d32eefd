import assert from "node:assert/strict";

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
