/** The MCP servers that `mcp=` gives a member. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { BUILT_IN } from "../../providers/load.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { copilot } from "./support/clis/copilot.ts";
import { kimi } from "./support/clis/kimi.ts";
import { opencode } from "./support/clis/opencode.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { LiveDriver } from "./support/live.ts";
import { RealTeam } from "./support/team.ts";

const SERVER = join(import.meta.dirname!, "support", "tool_server.cjs");
const program = { command: "node", args: [SERVER, "given"], envNames: ["TOOL_KEY"] };

const REFUSED = /is not offered|permission|approval|rejected/;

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

for (const recipe of [claude, codex, copilot, kimi, opencode, pi, qwen]) {
  Deno.test(`${recipe.name} uses the servers that it is given, and no others`, async () => {
    await using team = await RealTeam.create([recipe], []);
    const provider = (await BUILT_IN.get(recipe.name)()).default;
    team.env.TOOL_KEY = "given-secret";
    const hasOwn = OWN_SETTINGS[recipe.name];
    hasOwn?.(team);
    assert.deepEqual(await provider.ownServers?.(team.env, team.dir), hasOwn && ["own"]);

    /** Gives what the tools gave back in one turn, and then its reply. */
    const call = async (settings, steps) => {
      await using cli = new LiveDriver(team, provider, { model: recipe.model, ...settings });
      const text = team.model.script(...steps);
      const { end } = await (provider.live ? (await cli.open()).turn(text) : cli.oneShot({ text }));
      assert.equal(end.type, "result", end.message);
      assert.doesNotMatch(JSON.stringify(cli.arguments), /-secret/);
      return [...team.model.results(text), end.text];
    };
    for (const access of provider.access.filter((access) => access !== "full")) {
      const servers = [{ name: "my-tools", program }, { name: "some", program, tools: ["show"] }];
      const [whole, one, other] = await call({ access, servers }, [
        { server: "my.tools", mcp: "show" },
        { server: "some", mcp: "show" },
        { server: "some", mcp: "long" },
      ]);
      assert.match(whole, /shown given given-secret/);
      assert.match(one, /shown given/);
      assert.match(other, REFUSED);
      if (!hasOwn) continue;
      const step = { server: "own", mcp: "show" };
      const [own] = await call({ access, servers: [{ name: "own" }] }, [step]);
      assert.match(own, recipe === claude ? /own own-secret-given-secret/ : /own own-secret/);
      assert.match((await call({ access, servers }, [step]))[0], REFUSED);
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
