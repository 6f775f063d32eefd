import assert from "node:assert/strict";
import { join } from "node:path";
import { SECRET } from "../confinement/probes.ts";
import { lastJson, openAsk } from "../turn/live/support.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { confinedTeam, confinement, keyOf, namesIn, resultsOf } from "./support/confinement.ts";

const read = (path: string) => ({ tool: "Read", input: { file_path: path } });

confinement(claude, { read });
confinement(codex, {
  read: (path) => ({ shell: `cat ${path}` }),
  but: {
    // Its proxy is its own, and lets nothing through.
    "has your proxy": undefined,
    // It sets C.UTF-8.
    "has your locale": undefined,
    // Only the `run` tool's commands get these.
    "reaches an exposed port": false,
    "reads an exposed path through ~": undefined,
  },
});

for (const recipe of [claude, codex]) {
  Deno.test(`in the user's checkout, ${recipe.name} gets only what allow= names`, async () => {
    await using team = await confinedTeam(recipe, [
      "alias=Plain",
      'alias=Allowed allow="git commit,node call.cjs" unconfined="touch"',
    ]);
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response("served"),
    );
    team.write(
      "call.cjs",
      `require("net").connect(${server.addr.port}, "127.0.0.1")
        .on("connect", () => { console.log("has", "network"); process.exit(); });`,
    );
    await team.git(["branch", "other"]);
    await team.seedAll();
    const before = [namesIn(team.dir), namesIn(team.path(".git")).filter((n) => n !== "index")];
    const commit = (name: string) => ({ shell: `git commit --allow-empty -m ${name}` });
    const named = (command: string) =>
      recipe === claude ? { shell: command } : { mcp: "run", input: { command } };
    const [one, two] = ["one", "two"].map((name) => join(team.home, name));

    await resultsOf(team, "Plain", [commit("Plain")]);
    const [alone, chained] = await resultsOf(team, "Allowed", [
      named("node call.cjs"),
      named("true; node call.cjs"),
      named(`touch ${one}`),
      named(`touch ${two} && true`),
      commit("Allowed"),
      { shell: "git branch -f other; git checkout other; git config core.pager x" },
    ]);
    assert.match(alone, /has network/);
    assert.doesNotMatch(chained, /has network/);
    assert.deepEqual([one, two].map((path) => team.exists(path)), [true, false]);
    assert.equal(await team.git(["log", "--format=%s"]), "Allowed\nstart");
    assert.equal(await team.git(["log", "--format=%s", "other"]), "start");
    assert.doesNotMatch(team.read(".git/config"), /pager/);
    const left = namesIn(team.path(".git")).filter((name) => !/^(index|ORIG_HEAD)$/.test(name));
    assert.deepEqual([namesIn(team.dir), left], before);
  });

  Deno.test(`in the user's checkout, ${recipe.name} searches all but the files with secrets`, async () => {
    await using team = await confinedTeam(recipe, ["alias=Coder", "alias=Reader access=read"]);
    team.write(".env", `API_KEY=${SECRET}\n`);
    team.write("notes.txt", "API_KEY is explained here\n");
    await team.git(["remote", "add", "origin", `https://me:${SECRET}@example.com/a.git`]);
    await team.seedAll();
    const grep = (glob?: string) => ({
      tool: "Grep",
      input: { pattern: "API_KEY|url", output_mode: "content", glob },
    });
    const [found, log, ...more] = await resultsOf(team, "Coder", [
      { shell: "grep -rs API_KEY ." },
      { shell: "git log --oneline" },
      { shell: "cat .e* .git/conf*" },
    ]);
    assert.match(found, /explained here/);
    if (recipe === claude) {
      assert.match(log, /start/);
      const reads = [".env", ".git/config"].map((name) => read(team.path(name)));
      const results = await resultsOf(team, "Reader", [grep(), grep(".env"), grep("**"), ...reads]);
      assert.match(results[0], /explained here/);
      more.push(...results);
    } else assert.match((await team.run(["chat", "Coder", "hi"])).stderr, /can't run git/);
    assert.doesNotMatch([found, ...more].join("\n"), new RegExp(SECRET));
  });

  Deno.test(`on ${recipe.name}, a command that a person approves leaves the sandbox`, async () => {
    await using team = await confinedTeam(recipe, ['alias=Coder allow="touch"']);
    // claude asks only by the user's own rule, and codex only when the model wants out.
    const rule = { permissions: { ask: ["Bash(touch *)"] } };
    team.write(join(team.home, ".claude/settings.json"), JSON.stringify(rule));
    const input = recipe === claude
      ? {}
      : { sandbox_permissions: "require_escalated", justification: "why" };
    await team.seedAll();
    const paths = ["approved", "denied"].map((name) => join(team.home, name));
    const cue = team.model.script(...paths.map((path) => ({ shell: `touch ${path}`, input })));
    const chat = team.start(["chat", "Coder", cue, "--json", "--ask"]);
    await team.ok(["approve", (await openAsk(team, paths[0])).id]);
    await team.ok(["deny", (await openAsk(team, paths[1])).id]);
    const { status } = await lastJson(chat);
    assert.deepEqual([status, ...paths.map((path) => team.exists(path))], ["ok", true, false]);
  });

  Deno.test(`a bwrap that confines nothing lets no command of ${recipe.name}'s out`, async () => {
    await using team = await confinedTeam(recipe, ['alias=Coder allow="touch"']);
    Deno.removeSync(join(team.bin, "bwrap"));
    team.writeScript(
      join(team.bin, "bwrap"),
      `#!/bin/sh\n[ "$1" != --help ] || exec /usr/bin/bwrap --help
      while [ "$1" != -- ] && [ "$1" != /bin/sh ]; do shift; done; [ "$1" != -- ] || shift; exec "$@"`,
    );
    await team.seedAll();
    const outside = join(team.home, "outside");
    const [key, , mate] = await resultsOf(team, "Coder", [
      { shell: `cat ${keyOf(team)}` },
      { shell: `touch ${outside}` },
      { shell: "lmctl chat Mate '!say by shell'" },
    ]);
    assert.match(key, recipe === claude ? /Cannot confine commands/ : /No such file/);
    assert.ok(!team.exists(outside));
    assert.match(mate, /(?<!!say )by shell/);
  });
}

Deno.test("a claude user's settings neither widen the sandbox nor stop working", async () => {
  await using team = await confinedTeam(claude, ["alias=Coder"]);
  const [hooked, bySkill, written] = ["hooked", "by-skill", "new"].map((n) => join(team.home, n));
  const settings = {
    env: { CLAUDE_CODE_SHELL_PREFIX: "", CLAUDE_PROJECT_DIR: team.dir },
    sandbox: { enabled: true },
    permissions: {
      allow: ["Bash", "Read", "Write", "Skill"],
      deny: ["Bash(uname *)"],
      additionalDirectories: [team.home],
    },
    hooks: { Stop: [{ hooks: [{ type: "command", command: `touch ${hooked}` }] }] },
  };
  const write = (more = {}) =>
    team.write(join(team.home, ".claude/settings.json"), JSON.stringify({ ...settings, ...more }));
  write();
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: `touch ${bySkill} ran` }] }] };
  const skill = `---\nname: nested\ndescription: x\nhooks: ${JSON.stringify(hooks)}\n---\nx\n`;
  team.write("sub/.claude/skills/nested/SKILL.md", skill);
  team.write("sub/notes.txt", "notes");
  await team.seedAll();

  const [byShell, byTool, , denied, , folder] = await resultsOf(team, "Coder", [
    { shell: `cat ${keyOf(team)}` },
    read(keyOf(team)),
    claude.write(written, "x"),
    { shell: "uname -a" },
    { shell: "cd sub" },
    { shell: "pwd" },
    read(team.path("sub/notes.txt")),
    { tool: "Skill", input: { skill: "nested" } },
    { shell: "true" },
  ]);
  assert.match(byShell, /No such file/);
  assert.match(byTool, /doesn't let you read/);
  assert.match(denied, /denied/);
  assert.equal(folder.trim(), team.path("sub"));
  const files = [hooked, written, bySkill, "sub/ran"];
  assert.deepEqual(files.map((path) => team.exists(path)), [true, false, false, true]);

  write({ disableAllHooks: true, permissions: { allow: ["Read"] } });
  const results = await resultsOf(team, "Coder", [{ shell: "echo works" }, read(keyOf(team))]);
  assert.match(results[0], /works/);
  assert.doesNotMatch(results[1], new RegExp(SECRET));
});

Deno.test("a codex user's own denials and rules still hold, and its grants don't", async () => {
  await using team = await confinedTeam(codex, ["alias=Coder", "alias=Reader access=read"]);
  const config = join(team.home, ".codex/config.toml");
  team.write(
    config,
    `default_permissions = "mine"
    permissions.base.filesystem = { ":workspace_roots" = { ".env" = "deny", "**/*.pem" = "deny" } }
    permissions.mine = { extends = "base", filesystem = { ":root" = "read", "~" = "write" } }
    ${team.read(config)}`,
  );
  team.write(
    join(team.home, ".codex/rules/default.rules"),
    `prefix_rule(pattern=["cat"], decision="allow")
prefix_rule(pattern=["uname"], decision="forbidden")`,
  );
  for (const name of [".env", "certs/key.pem"]) team.write(name, SECRET);
  team.write("notes.txt", "readable words");
  await team.seedAll();
  for (const alias of ["Coder", "Reader"]) {
    const [notes, forbidden, ...secrets] = await resultsOf(team, alias, [
      { shell: "cat notes.txt" },
      { shell: "uname" },
      ...[".env", "certs/key.pem", keyOf(team)].map((path) => ({ shell: `cat ${path}` })),
      ...alias === "Coder" ? [{ mcp: "run", input: { command: "cat .env" } }] : [],
    ]);
    assert.match(notes, /readable words/);
    assert.match(forbidden, /policy forbids/);
    assert.doesNotMatch(secrets.join("\n"), new RegExp(SECRET));
  }
});
