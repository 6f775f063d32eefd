/** The MCP servers that `mcp=` gives a member. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { BUILT_IN } from "../../providers/load.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { LiveDriver } from "./support/live.ts";
import { RealTeam } from "./support/team.ts";

const SERVER = join(import.meta.dirname!, "support", "tool_server.cjs");
const program = { command: "node", args: [SERVER, "given"], envNames: ["TOOL_KEY"] };

/** How each CLI's own settings hold a server called `own`, whose key is a secret. */
const OWN_SETTINGS = {
  claude(team: RealTeam) {
    const env = { TOOL_KEY: "own-secret-${TOOL_KEY}" };
    const own = { command: "node", args: [SERVER, "own"], env, alwaysLoad: true };
    team.write(join(team.home, ".claude.json"), JSON.stringify({ mcpServers: { own } }));
  },
  codex(team: RealTeam) {
    const path = join(team.home, ".codex/config.toml");
    const own = `command = "node"\nargs = ["${SERVER}", "own"]\nenv.TOOL_KEY = "own-secret"\n`;
    team.write(path, `${team.read(path)}\n[mcp_servers.own]\n${own}`);
  },
};

for (const recipe of [claude, codex]) {
  Deno.test(`${recipe.name} uses the servers that it is given, and no others`, async () => {
    await using team = await RealTeam.create([recipe], []);
    const provider = (await BUILT_IN.get(recipe.name)()).default;
    team.env.TOOL_KEY = "given-secret";
    const hasOwn = OWN_SETTINGS[recipe.name];
    hasOwn?.(team);
    assert.deepEqual(await provider.ownServers?.(team.env, team.dir), hasOwn && ["own"]);

    /** Gives all that the tools gave back, in a turn that makes one call. */
    const call = async (settings, server: string, mcp: string) => {
      await using cli = new LiveDriver(team, provider, { model: recipe.model, ...settings });
      const text = team.model.script({ server, mcp });
      const { end } = await (provider.live ? (await cli.open()).turn(text) : cli.oneShot({ text }));
      assert.equal(end.type, "result", end.message);
      assert.doesNotMatch(JSON.stringify(cli.arguments), /-secret/);
      return end.text;
    };
    for (const access of provider.access.filter((access) => access !== "full")) {
      const whole = { access, servers: [{ name: "my-tools", program }] };
      assert.match(await call(whole, "my.tools", "show"), /shown given given-secret/);
      const one = { access, servers: [{ name: "my-tools", program, tools: ["show"] }] };
      assert.match(await call(one, "my.tools", "show"), /shown given/);
      assert.doesNotMatch(await call(one, "my.tools", "long"), /line 0/);
      if (!hasOwn) continue;
      const own = await call({ access, servers: [{ name: "own" }] }, "own", "show");
      assert.match(own, recipe === claude ? /own own-secret-given-secret/ : /own own-secret/);
      assert.doesNotMatch(await call(whole, "own", "show"), /shown/);
    }
  });
}

Deno.test("a teammate's long reply reaches codex whole", async () => {
  await using team = await RealTeam.create([codex], []);
  await using cli = new LiveDriver(team, (await BUILT_IN.get("codex")()).default);
  Object.assign(cli.settings.mcp, { args: [SERVER], tools: ["long"] });
  const cue = team.model.script({ mcp: "long" }, { reply: "read" });
  await (await cli.open()).turn(cue);
  assert.equal(team.model.results(cue)[0].match(/line \d+/g).length, 20_000);
});
