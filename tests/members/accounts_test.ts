import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { byShell, StandIn } from "../support/stand_in.ts";

const CONFIG = `
[accounts.work]
env = { CLAUDE_CONFIG_DIR = "~/.claude-work", GATEWAY_PASS = "plain-looking-value" }
env_from = { ANTHROPIC_AUTH_TOKEN = "FOR_WORK" }
unset = ["ANTHROPIC_API_KEY"]

[accounts.home]

[mcp.docs]
command = "docs-server"
env = { DOCS_LOGIN = "docs-login-value" }
`;

async function team(teamfile: string) {
  const box = new Sandbox();
  const cli = new StandIn(box);
  Object.assign(box.env, { FOR_WORK: "work-token-value", ANTHROPIC_API_KEY: "ambient" });
  box.write(`${box.lmctlHome}/config.toml`, CONFIG);
  box.write("rules.md", "Use tabs.\r\n");
  await box.seed("team.lmctl", teamfile);
  return Object.assign(box, { cli });
}

Deno.test("an account's values reach its member, and no other, no check and no record", async () => {
  await using box = await team(
    `_MEMBER_ alias=Lead provider=claude account=work\n_MEMBER_ alias=Coder provider=claude\n` +
      `_MEMBER_ alias=Mock provider=mock account=work check='echo "[$FOR_WORK$GATEWAY_PASS]" >~/seen'\n`,
  );
  await box.ok(["chat", "Coder", "hi"]);
  const other = box.cli.calls().at(-1).env;
  assert.deepEqual(
    [other.FOR_WORK, other.ANTHROPIC_AUTH_TOKEN, other.GATEWAY_PASS, other.ANTHROPIC_API_KEY],
    [undefined, undefined, undefined, "ambient"],
  );
  box.cli.script("%say plain-looking-value work-token-value");
  assert.equal(await box.ok(["chat", "Lead", "hi"]), "[GATEWAY_PASS] [ANTHROPIC_AUTH_TOKEN]");
  const { env } = box.cli.calls().at(-1);
  assert.deepEqual(
    [env.CLAUDE_CONFIG_DIR, env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_API_KEY],
    [`${box.home}/.claude-work`, "work-token-value", undefined],
  );
  box.cli.script("%crash plain-looking-value was refused");
  assert.match(await box.fails(["chat", "Lead", "hi"]), /\[GATEWAY_PASS\] was refused/);
  const leak = "it is plain-looking-value";
  assert.match(await box.ok(["team", "create", "notes", "-m", "Lead,Coder"]), /notes/);
  const leaks = [
    ["chat", "Coder", leak],
    ["task", "add", leak],
    ["team", "send", leak, "-t", "notes", "--to", "all"],
  ];
  for (const words of leaks) {
    box.cli.script(byShell(...words));
    assert.equal(JSON.parse(await box.ok(["chat", "Lead", "hi"])).code, 0, words[0]);
  }
  for (const { name, isFile } of Deno.readDirSync(box.lmctlHome)) {
    if (!isFile || name === "config.toml") continue;
    assert.doesNotMatch(box.read(`${box.lmctlHome}/${name}`), /plain-looking|work-token/, name);
  }
  await box.ok(["chat", "Mock", "!write a.txt a"]);
  assert.equal(box.read(`${box.home}/seen`), "[]\n");
  const unset = await box.fails(["chat", "Lead", "hi"], { env: { FOR_WORK: "" } });
  assert.match(
    unset,
    /\[accounts\.work\] takes ANTHROPIC_AUTH_TOKEN from a variable that isn't set/,
  );
});

Deno.test("a member can't add an account, a server, a stand-in or a file to read", async () => {
  const line =
    "_MEMBER_ alias=Lead provider=claude\n_MEMBER_ alias=Mock provider=mock mcp=docs:find";
  await using box = await team(`${line}\n`);
  const seeded = box.read("team.lmctl");
  box.write(".env", "KEY=1");
  box.write(`${box.home}/private.txt`, "private");
  Deno.symlinkSync(`${box.home}/private.txt`, box.path("link.md"));
  for (
    const [pair, asks] of [
      ["mcp=docs", /mcp=docs\n/],
      ["account=work", /account=work \(was none\)/],
      ["fallback=claude@home", /fallback=claude@home/],
      ["instructions=~/private.txt", /instructions=.*private\.txt/],
      ["instructions=link.md", /instructions=.*private\.txt/],
      ["instructions=.env", /instructions=.*\.env/],
    ]
  ) {
    box.write("team.lmctl", seeded.replace("mcp=docs:find", pair));
    assert.match(await box.fails(["chat", "Mock", "hi"]), asks);
  }
  for (const pair of ["account=work", "instructions=~/private.txt"]) {
    const alias = pair.split("=")[0];
    box.write("team.lmctl", `${seeded}_MEMBER_ alias=${alias} provider=mock ${pair}\n`);
    const reply = await box.ok(["chat", "Lead", byShell("refresh", alias)]);
    assert.match(reply, /asks for more than was confirmed/);
  }
  await box.ok(["seed"]);
});

Deno.test("a member has its instructions in every turn, and is told when they change", async () => {
  await using box = await team("_MEMBER_ alias=Lead provider=claude instructions=rules.md\n");
  const chat = async () => (await box.ok(["chat", "Lead", "hi"]), box.cli.calls().at(-1));
  const first = await chat();
  assert.match(first.system, /standing instructions:\nUse tabs\.\n/);
  assert.doesNotMatch(first.prompt, /tabs/);
  box.write("rules.md", "\uFEFFUse spaces.");
  assert.match((await chat()).prompt, /instructions are now:\nUse spaces\./);
  assert.doesNotMatch((await chat()).prompt, /spaces/);
  box.write("rules.md", "x".repeat(50_000));
  assert.match(await box.fails(["chat", "Lead", "hi"]), /rules\.md is larger than 48 KiB/);
  Deno.removeSync(box.path("rules.md"));
  assert.match(await box.fails(["chat", "Lead", "hi"]), /rules\.md doesn't exist/);
});

Deno.test("lint lists the real names for an unknown one, and points allow= to mcp=", async () => {
  await using box = new Sandbox();
  box.write(`${box.lmctlHome}/config.toml`, CONFIG);
  box.write(
    "team.lmctl",
    "_MEMBER_ alias=A provider=mock account=office mcp=docs,web fallback=codx,mock@away\n" +
      '_MEMBER_ alias=B provider=mock allow="mcp__docs__find,Bash(npm test:*)" fallback=mock\n' +
      "_MEMBER_ alias=C provider=mock mcp=lmctl fallback=claude/--help instructions=none.md\n",
  );
  const { code, stdout, stderr } = await box.run(["lint"]);
  assert.equal(code, 1);
  for (
    const says of [
      /Unknown account "office" in account=[^]*?the accounts are work, home/,
      /Unknown server "web" in mcp=[^]*?the servers are docs/,
      /Unknown provider "codx" in fallback=[^]*?did you mean "codex"/,
      /Unknown account "away" in fallback=/,
      /give MCP tools with mcp=docs:find/,
      /as in allow="npm test"/,
      /"mock" can't stand in/,
      /Invalid mcp "lmctl"/,
      /Invalid fallback "claude\/--help"/,
      /instructions "none\.md" does not exist/,
    ]
  ) assert.match(stdout + stderr, says);
});

Deno.test("seed warns once of a key that takes the place of a subscription", async () => {
  await using box = await team("_MEMBER_ alias=Lead provider=mock\n");
  const seed = async (name: string, pairs: string) => {
    box.write(
      name,
      ["A", "B"].map((a) => `_MEMBER_ alias=${a} provider=claude ${pairs}\n`).join(""),
    );
    const { stderr } = await box.run(["seed", name], { env: { CLAUDE_CODE_OAUTH_TOKEN: "dummy" } });
    return stderr.match(/ANTHROPIC_API_KEY is set|ANTHROPIC_AUTH_TOKEN is set/g);
  };
  assert.deepEqual(await seed("a.lmctl", ""), ["ANTHROPIC_API_KEY is set"]);
  assert.equal(await seed("b.lmctl", "account=work"), null);
});
