import assert from "node:assert/strict";
import { join } from "node:path";
import { permissionFlags } from "../../team/base/platform/deno_arguments.ts";
import { isRunning } from "../support/processes.ts";
import { ROOT } from "../support/sandbox.ts";
import { claude } from "./support/clis/claude.ts";
import { RealTeam } from "./support/team.ts";

Deno.test("with keepWarm a script's turns share one process, which ends with the block", async () => {
  await using team = await RealTeam.create([claude], [
    'alias=Lead provider=claude allow="sh pid.sh"',
  ]);
  await team.seedAll();
  // The parent of the script's parent is claude.
  team.write("pid.sh", "ps -o ppid= -p $PPID >>pids");
  const texts = [1, 2].map(() => team.model.script({ shell: "sh pid.sh" }, { reply: "ok" }));
  const source = `import { chat, keepWarm } from ${JSON.stringify(join(ROOT, "mod.ts"))};
    await using _warm = keepWarm();
    for (const text of Deno.args) console.log((await chat("Lead", text)).status);`;
  const run = ["run", "-q", "--config", join(ROOT, "deno.json"), ...permissionFlags()];
  const script = team.spawn(Deno.execPath(), [...run, team.write("script.ts", source), ...texts]);
  assert.deepEqual(await script.done, { code: 0, stdout: "ok\nok\n", stderr: "" });
  const [first, second] = team.read("pids").trim().split("\n").map(Number);
  assert.equal(second, first);
  assert.equal(isRunning(first), false);
});
