import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam } from "./support/team.ts";

const ROLE = "Mind the C:\\new folder's ünïcode";

for (const recipe of [claude, codex]) {
  Deno.test(`${recipe.name} gets its model, effort and role on a resume`, async () => {
    // As when lmctl is started from inside another agent.
    const inherited = { CLAUDECODE: "1", CLAUDE_CODE_EFFORT_LEVEL: "high", KEPT: "passed through" };
    const nested = { ...recipe, env: (origin) => ({ ...recipe.env(origin), ...inherited }) };
    await using team = await RealTeam.create([nested], [
      `alias=Lead provider=${recipe.name} model=${recipe.model} effort=low allow=printenv ` +
      `role="${ROLE}"`,
    ]);
    await team.seedAll();
    const cue = team.model.script({ shell: "printenv KEPT" });
    assert.match((await team.chat("Lead", cue)).replyText, /passed through/);
    const [{ model, system, body }] = team.model.received(cue);
    assert.equal(model, recipe.model);
    assert.equal((body.output_config ?? body.reasoning).effort, "low");
    assert.ok(system.includes(ROLE));
  });
}

for (const recipe of [claude, codex]) {
  Deno.test(`${recipe.name} leaves the turn's token in no file and no argument`, async () => {
    await using team = await RealTeam.create([recipe], [
      `alias=Lead provider=${recipe.name} allow="node keep.cjs"`,
    ]);
    team.write("keep.cjs", 'require("node:fs").writeFileSync("token", process.env.LMCTL_TURN)');
    await team.seedAll();
    let token, files, processes;
    const look = async () => {
      token = team.read("token");
      files = await team.spawn("grep", ["-rlF", "-f", "token", team.root]).done;
      processes = await team.spawn("ps", ["axww", "-o", "command"]).done;
    };
    await team.chat("Lead", team.model.script({ shell: "node keep.cjs" }, { wait: look }));
    assert.equal(files.stdout.trim(), team.path("token"));
    assert.ok(processes.stdout.includes(recipe.name) && !processes.stdout.includes(token));
  });
}
