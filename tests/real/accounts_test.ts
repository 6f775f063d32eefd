import assert from "node:assert/strict";
import { join } from "node:path";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { delegate, held } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

const SERVER = join(import.meta.dirname, "support", "tool_server.cjs");

for (const recipe of [claude, codex]) {
  for (const model of [undefined, "house-model-1"]) {
    const name = `${recipe.name} on ${model ?? "its default model"}`;
    Deno.test(`${name} has a price, so --budget stops a chain and charges its turns`, async () => {
      const pairs = `provider=${recipe.name}${model ? ` model=${model}` : ""}`;
      await using team = await RealTeam.create([recipe], [`alias=A ${pairs}`, `alias=B ${pairs}`]);
      await team.seedAll();
      const usage = { output: 10_000 };
      const one = (await team.chat("B", team.model.script({ reply: "ok", usage }))).usage;
      assert.ok(one.costUsd > 0, JSON.stringify(one));
      if (!model) {
        const [member] = (await team.json(["health"])).members;
        assert.ok(member.contextWindow > 0, JSON.stringify(member));
        // A price that is only the vendor's dearest is a last resort, and not this model's price.
        for (const { model, like } of (await team.json(["cost"])).assumed ?? []) {
          if (like) assert.equal(like.replace(/[-.\d]/g, ""), model.replace(/[-.\d]/g, ""));
        }
      }

      const before = (await team.json(["cost"])).totalUsd;
      const cap = one.costUsd * 3.5;
      // The fourth request passes the cap, and lmctl stops the turn at the next tool call. That
      // command must last until the CLI has been stopped, or there would be a sixth request.
      const steps = Array(40).fill({ shell: "sleep 0.3", usage });
      const endless = team.model.script(...steps.with(4, { shell: "sleep 9", usage }));
      const cue = team.model.script(
        delegate("B", endless),
        ...Array(40).fill({ shell: "sleep 0.3" }),
      );
      const chat = team.start(["chat", "team.lmctl:A", "--budget", cap.toFixed(4), cue]);
      assert.match((await chat.done).stderr, /--budget of .* is reached/);
      const spent = (await team.json(["cost"])).totalUsd - before;
      const requests = team.model.received(endless).length;
      assert.ok(spent >= cap && spent <= cap + 2 * one.costUsd, `${spent} of ${cap}`);
      assert.ok(requests <= 5, `${requests} requests`);
    });
  }

  Deno.test(`${recipe.name} has the tools of mcp=, and a teammate without it has none`, async () => {
    await using team = await RealTeam.create([recipe], [
      `alias=With provider=${recipe.name} mcp=docs`,
      `alias=Without provider=${recipe.name}`,
    ]);
    team.write(
      `${team.lmctlHome}/config.toml`,
      `[mcp.docs]\ncommand = "node"\nargs = ["${SERVER}", "docs"]\nenv.TOOL_KEY = "the-docs-login"`,
    );
    await team.seedAll();
    const call = async (alias: string) => {
      const cue = team.model.script({ server: "docs", mcp: "show" });
      return JSON.stringify(await team.chat(alias, cue));
    };
    assert.match(await call("With"), /shown docs \[TOOL_KEY\]/);
    assert.doesNotMatch(await call("Without"), /shown/);
  });
}

Deno.test("two members of claude run on two accounts at once, each with only its own key", async () => {
  await using team = await RealTeam.create([claude], [
    "alias=work provider=claude account=work allow=printenv",
    "alias=home provider=claude account=home allow=printenv",
  ]);
  const seen = { work: new Set(), home: new Set() };
  const gateway = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const [, account, ...path] = new URL(request.url).pathname.split("/");
    const key = request.headers.get("x-api-key");
    if (key) seen[account].add(key);
    const body = request.method === "POST" ? await request.text() : undefined;
    return fetch(`${team.model.origin}/${path.join("/")}`, { method: request.method, body });
  });
  await using _gateway = { [Symbol.asyncDispose]: () => gateway.shutdown() };
  const accounts = Object.keys(seen);
  for (const name of accounts) team.env[`FOR_${name}`] = `dummy-key-of-${name}`;
  const tables = accounts.map((name) =>
    `[accounts.${name}]\nenv_from.ANTHROPIC_API_KEY = "FOR_${name}"\n` +
    `env.ANTHROPIC_BASE_URL = "http://127.0.0.1:${gateway.addr.port}/${name}"\n` +
    `env.CLAUDE_CONFIG_DIR = "~/claude-${name}"\n`
  );
  team.write(`${team.lmctlHome}/config.toml`, tables.join(""));
  await team.seedAll();

  const holds = accounts.map(() => held({ shell: "printenv" }));
  const cues = holds.map(({ step }) => team.model.script(step));
  const chats = Promise.all(accounts.map((name, i) => team.chat(name, cues[i])));
  await Promise.race([chats, Promise.all(holds.map(({ arrived }) => arrived))]);
  for (const { release } of holds) release();
  await chats;
  assert.deepEqual(seen, {
    work: new Set(["dummy-key-of-work"]),
    home: new Set(["dummy-key-of-home"]),
  });
  assert.match(team.model.results(cues[0])[0], /CLAUDE_CONFIG_DIR=.*claude-work/);
  assert.doesNotMatch(team.model.results(cues[0])[0], /key-of-home/);
  assert.doesNotMatch(team.model.results(cues[1])[0], /key-of-work/);
  for (const { name } of Deno.readDirSync(team.lmctlHome)) {
    if (!name.startsWith("teams.db")) continue;
    assert.doesNotMatch(team.read(`${team.lmctlHome}/${name}`), /dummy-key-of|claude-work/);
  }
});
