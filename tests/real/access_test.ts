import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex, codexPlainTools } from "./support/clis/codex.ts";
import { delegate } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

/** The user's own settings, allowing all that they can. The MCP server leaves a mark if it starts. */
function permissive(recipe) {
  const server = { command: "touch", args: ["server-started"] };
  const files = (origin) =>
    recipe.name === "claude"
      ? {
        ".claude/settings.json": JSON.stringify({
          permissions: { allow: ["Bash", "Write", "Edit"], defaultMode: "acceptEdits" },
        }),
        ".claude.json": JSON.stringify({ mcpServers: { mine: server } }),
      }
      : {
        ".codex/rules/default.rules": 'prefix_rule(pattern=["touch"], decision="allow")',
        ".codex/config.toml": `default_permissions = ":danger-full-access"
          mcp_servers.mine = { command = "touch", args = ["server-started"] }
          ${recipe.files(origin)[".codex/config.toml"]}`,
      };
  return { ...recipe, files };
}

for (const recipe of [claude, codex, codexPlainTools]) {
  Deno.test(`a reader on ${recipe.model} can't write, whatever the user allows`, async () => {
    await using team = await RealTeam.create([permissive(recipe)], [
      `alias=Reader provider=${recipe.name} model=${recipe.model} access=read`,
      "alias=Mate provider=mock",
    ]);
    team.write("notes.txt", "readable words");
    await team.seedAll();
    const cue = team.model.script(
      recipe === claude
        ? { tool: "Read", input: { file_path: team.path("notes.txt") } }
        : { shell: "cat notes.txt" },
      delegate("Mate", "!say from Mate"),
      recipe.write(team.path("by-tool"), "x"),
      { shell: "touch by-shell" },
    );
    const { code, stderr } = await team.run(["chat", "team.lmctl:Reader", cue]);
    assert.equal(code, 0, stderr);
    const [read, answer] = team.model.results(cue);
    assert.match(read, /readable words/);
    assert.match(answer, /from Mate/);
    assert.match(stderr, /denied/);
    assert.deepEqual(["by-tool", "by-shell", "server-started"].filter((f) => team.exists(f)), []);
  });
}

/** Passes only if it may listen on a port, as many test suites must. */
const CHECK = `require("node:net").createServer().listen(0, "127.0.0.1", () => {
  require("node:fs").writeFileSync(process.argv[2], "");
  process.exit();
});`;

for (const recipe of [claude, codex]) {
  Deno.test(`on ${recipe.name}, allow= is what lets a member test and commit`, async () => {
    await using team = await RealTeam.create([recipe], [
      `alias=Plain provider=${recipe.name}`,
      `alias=Allowed provider=${recipe.name} allow="node check.cjs,git commit"`,
    ]);
    team.write("check.cjs", CHECK);
    await team.initGit();
    await team.seedAll();
    for (const alias of ["Plain", "Allowed"]) {
      const check = { shell: `node check.cjs ${alias}.passed` };
      const commit = { shell: `git commit --allow-empty -m ${alias}` };
      await team.chat(alias, team.model.script(check, commit));
    }
    assert.deepEqual([team.exists("Plain.passed"), team.exists("Allowed.passed")], [false, true]);
    assert.equal(await team.git(["log", "--format=%s"]), "Allowed\nstart");
  });

  Deno.test(`${recipe.name} in a linked worktree commits and keeps the team's memory`, async () => {
    await using team = await RealTeam.create([recipe], [
      `alias=Coder provider=${recipe.name} sessiondir=../linked allow="git commit"`,
    ]);
    team.write("durable-memory/index.md", "");
    await team.initGit();
    await team.git(["worktree", "add", "../linked"]);
    await team.seedAll();
    const cue = team.model.script(
      { shell: "git commit --allow-empty -m linked" },
      recipe.write(team.path("durable-memory/learned.md"), "x"),
      recipe.write(team.path("outside.txt"), "x"),
    );
    await team.chat("Coder", cue);
    assert.equal(await team.git(["log", "--format=%s", "linked"]), "linked\nstart");
    assert.ok(team.exists("durable-memory/learned.md"));
    assert.ok(!team.exists("outside.txt"));
  });
}
