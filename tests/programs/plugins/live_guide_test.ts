import assert from "node:assert/strict";
import { join } from "node:path";
import { LiveDriver } from "../../real/support/live.ts";
import { isRunning } from "../../support/processes.ts";
import { ROOT, Sandbox, until } from "../../support/sandbox.ts";
import { examplesIn } from "./support.ts";

const LIVE_PLUGIN = examplesIn("plugins.md").find((code) => code.includes('name: "nova"'));

Deno.test("the guide's live provider has the contract's types, and does all that it declares", async () => {
  await using box = new Sandbox();
  const cli = join(ROOT, "tests", "programs", "plugins", "nova_cli.ts");
  box.program("nova", [Deno.execPath(), "run", "-qA", "--no-config", cli]);
  const path = box.write("nova.ts", LIVE_PLUGIN);
  assert.equal((await box.json(["plugin", "test", "./nova.ts"])).ok, true);

  const { default: nova } = await import(path);
  await using live = await new LiveDriver(box, nova, { allow: ["make"], askPerson: true }).open();
  const { session } = live;
  const steered = await live.turn("Count", { delta: () => session.steer("s", "enough") });
  assert.deepEqual([steered.of("steered")[0].id, steered.end.text], ["s", "enough\n"]);
  const stopped = await live.turn("Count", { delta: () => session.interrupt() });
  assert.equal(stopped.end.kind, "interrupted");
  const deny = { approval: ({ id }) => session.answer(id, { allow: false }) };
  assert.equal((await live.turn("run make", deny)).denied.length, 0);
  const denied = await live.turn("run rm x", deny);
  assert.deepEqual([denied.denied[0].detail, denied.end.text], [
    "rm x",
    "enough\nran it\nleft it\n",
  ]);
  await live.turn("wander");
  await until("it is stopped", () => !session.usable && !isRunning(live.pid));

  box.write(
    "deno.json",
    JSON.stringify({ imports: { lmctl: join(ROOT, "providers", "contract.ts") } }),
  );
  const checked = await new Deno.Command(Deno.execPath(), { args: ["check", path], cwd: box.dir })
    .output();
  assert.ok(checked.success, new TextDecoder().decode(checked.stderr));
});
