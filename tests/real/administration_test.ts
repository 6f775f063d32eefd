import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam, said } from "./support/team.ts";

for (const recipe of [claude, codex]) {
  Deno.test(`health, ls and refresh follow a ${recipe.name} session`, async (t) => {
    await using team = await RealTeam.create([recipe], [`alias=Lead provider=${recipe.name}`]);
    await team.seedAll();
    const old = team.pair("Lead", "sessionid");
    const cue = team.model.script(
      { shell: "ls", usage: { input: 9_000 } },
      { reply: "an old answer", usage: { input: 12_345, cached: 12_000 } },
    );
    await team.chat("Lead", `an old question ${cue}`);

    await t.step("health shows the size of the last request", async () => {
      const [lead] = (await team.json(["health", "team.lmctl"])).members;
      assert.equal(lead.contextTokens, 12_345);
      assert.ok(lead.contextWindow >= 200_000);
    });

    await t.step("ls offers the session as a member line", async () => {
      const { stdout } = await team.run(["ls"]);
      assert.match(stdout, new RegExp(`^_MEMBER_ .*provider="?${recipe.name}.*${old}`, "m"));
    });

    await t.step("refresh points to durable-memory and carries nothing over", async () => {
      const before = team.model.requests.length;
      await team.ok(["refresh", "team.lmctl:Lead"]);
      const first = team.model.requests.slice(before).find(({ side }) => !side);
      assert.match(said(first, "user"), /durable-memory/);
      assert.doesNotMatch(JSON.stringify(first.body), /an old (question|answer)/);
      assert.notEqual(team.pair("Lead", "sessionid"), old);
    });
  });
}
