import assert from "node:assert/strict";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

Deno.test("seed writes each session, folder and observed model, and no other byte", async () => {
  await using box = new Sandbox();
  const text = "\uFEFF# Notes, kept.\r\n_MEMBER_  alias=Lead\tprovider=mock # boss\r\n" +
    "_MEMBER_ alias=Old provider=mock sessionid=given\r\n_MEMBER_ alias=Own provider=mock model=mine sessiondir=sub";
  box.write("sub/.keep", "");
  await box.seed("team.lmctl", text);
  assert.equal(
    box.read("team.lmctl").replace(/mock-[0-9a-f-]{36}/g, "ID"),
    `\uFEFF# Notes, kept.\r\n_MEMBER_  alias=Lead\tprovider=mock sessionid=ID sessiondir=${box.dir} model=mock-1 # boss\r\n` +
      `_MEMBER_ alias=Old provider=mock sessionid=given\r\n_MEMBER_ alias=Own provider=mock model=mine sessiondir=${box.dir}/sub sessionid=ID`,
  );
  const seeded = box.read("team.lmctl");
  assert.match(await box.ok(["seed", "team.lmctl"]), /Nothing to seed/);
  assert.equal(box.read("team.lmctl"), seeded);
});

Deno.test("the first message says who the member is, and only the Lead gets the notes", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  await box.seed(
    "team.lmctl",
    `Ship nothing on Fridays.\n${STAND_IN_TEAM.replace("Coder", 'Coder role="Write it"')}`,
  );
  const [lead, coder] = ["Lead", "Coder"].map((a) =>
    cli.calls().find((c) => c.session === box.sessionOf(a))!.prompt
  );
  for (
    const part of [
      /You are Coder/,
      /Your role: Write it/,
      /- Lead \(the Lead/,
      /lmctl chat/,
      /durable-memory/,
      /acknowledgement/,
    ]
  ) {
    assert.match(coder, part);
  }
  assert.doesNotMatch(coder, /Fridays|`refresh`/);
  for (
    const part of [
      /Ship nothing on Fridays/,
      /Coder \(claude\): Write it/,
      /Ping each new member/,
      /`health`/,
      /`refresh`/,
    ]
  ) {
    assert.match(lead, part);
  }
});

Deno.test("a lint error stops seed before any provider call", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  box.write("team.lmctl", `${STAND_IN_TEAM}_MEMBER_ alias=Bad provider=cladue\n`);
  assert.match(await box.fails(["seed", "team.lmctl"]), /Invalid provider "cladue"/);
  assert.deepEqual(cli.calls(), []);
});

Deno.test("members are seeded in parallel, and an edit saved meanwhile is kept", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  cli.script("%hold seed");
  box.write("team.lmctl", STAND_IN_TEAM);
  const seed = box.start(["seed", "team.lmctl"]);
  // Seed reads the file again after it has written Mock's session, and mustn't find it half saved.
  await until(
    "both have started",
    () => cli.calls().length === 2 && /seeded Mock/.test(seed.stderr),
  );
  assert.ok(box.sessionOf("Mock"));
  box.edit("team.lmctl", "alias=Coder", "alias=Coder model=opus");
  box.edit("team.lmctl", /^/, "A late note.\n");
  await until("progress names them", () => /still launching Lead, Coder/.test(seed.stderr));
  cli.open("seed");
  assert.equal((await seed.done).code, 0);
  assert.match(
    box.read("team.lmctl"),
    /^A late note\.\n.*alias=Lead.*model=claude-opus-5\n.*model=opus .*sessionid=\S+ sessiondir=\S+\n/,
  );
});

Deno.test("one member's failure doesn't lose the others' sessions", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", `${TEAM}_MEMBER_ alias=Absent provider=claude\n`);
  assert.match(
    await box.fails(["seed", "team.lmctl"]),
    /Cannot run Absent: `claude` is not on PATH\nhint: install it/,
  );
  assert.ok(["Lead", "Coder", "Reviewer"].every((alias) => box.sessionOf(alias)));
  assert.equal(box.sessionOf("Absent"), undefined);
  const { ok, members } = await box.json(["seed"]);
  assert.deepEqual([ok, members[0].alias, members[0].errorKind], [
    false,
    "Absent",
    "not_installed",
  ]);
});

Deno.test("two seeds at once create one session a member", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  cli.script("%hold seed");
  box.write("team.lmctl", STAND_IN_TEAM);
  const seeds = [box.start(["seed"]), box.start(["seed"])];
  await until(
    "both are launching",
    () => seeds.every(({ stderr }) => /launching Lead, Coder/.test(stderr)),
  );
  cli.open("seed");
  for (const seed of seeds) assert.equal((await seed.done).code, 0);
  assert.deepEqual(
    cli.calls().map((c) => c.session).sort(),
    [box.sessionOf("Lead"), box.sessionOf("Coder")].sort(),
  );
});

Deno.test("processes that seed different members of one file keep every id, and the notes", async () => {
  await using box = new Sandbox();
  const aliases = ["A", "B", "C", "D", "E", "F"];
  box.write(
    "team.lmctl",
    `Notes.\n${aliases.map((a) => `_MEMBER_ alias=${a} provider=mock\n`).join("")}More.\n`,
  );
  const reports = await Promise.all(
    aliases.map((alias) => box.json(["seed", "team.lmctl", alias])),
  );
  assert.deepEqual(
    aliases.map((alias) => box.sessionOf(alias)),
    reports.map((r) => r.members[0].sessionId),
  );
  assert.match(box.read("team.lmctl"), /^Notes\.\n(_MEMBER_.*\n){6}More\.\n$/);
});

Deno.test("a read-only teamfile is found out before a session is paid for", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  Deno.chmodSync(box.write("team.lmctl", STAND_IN_TEAM), 0o444);
  assert.ok((await box.fails(["seed"])).includes(`Cannot write ${box.path("team.lmctl")}`));
  assert.deepEqual(cli.calls(), []);
  assert.equal(box.read("team.lmctl"), STAND_IN_TEAM);
});

Deno.test("a session that can't be written back is named, so that it isn't lost", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  cli.script("%hold seed");
  box.write("team.lmctl", "_MEMBER_ alias=Lead provider=claude\n");
  const seed = box.start(["seed"]);
  await cli.reached("seed");
  box.edit("team.lmctl", "_MEMBER_", "# _MEMBER_");
  cli.open("seed");
  const { code, stderr } = await seed.done;
  assert.equal(code, 1);
  assert.ok(stderr.includes(`put sessionid=${cli.calls()[0].session} on its line`));
});

Deno.test("seed writes through a link, and keeps the file's mode", async () => {
  await using box = new Sandbox();
  Deno.chmodSync(box.write("real/team.lmctl", TEAM), 0o664);
  Deno.symlinkSync("real/team.lmctl", box.path("link.lmctl"));
  await box.ok(["seed", "link.lmctl"]);
  assert.ok(Deno.lstatSync(box.path("link.lmctl")).isSymlink);
  assert.equal(Deno.statSync(box.path("real/team.lmctl")).mode! & 0o777, 0o664);
  assert.equal(await box.ok(["chat", "real/team.lmctl:Lead", "!turns"]), "2");
  assert.deepEqual([...Deno.readDirSync(box.path("real"))].map((e) => e.name).sort(), [
    "durable-memory",
    "team.lmctl",
  ]);
});

Deno.test("a change of roster, role or notes is told once, at the next turn", async () => {
  await using box = await Sandbox.seeded();
  box.edit("team.lmctl", "alias=Coder", 'alias=Coder role="Only tests"');
  box.edit("team.lmctl", /$/, "New rule.\n");
  const lead = await box.ok(["chat", "Lead", "hello"]);
  assert.match(
    lead,
    /Coder \(mock\): Only tests[^]*standing instructions are now:\nNew rule\.[^]*\nhello$/,
  );
  const coder = await box.ok(["chat", "Coder", "hello"]);
  assert.match(coder, /Your role is now: Only tests/);
  assert.doesNotMatch(coder, /New rule/);
  assert.equal(await box.ok(["chat", "Lead", "hello"]), "hello");
});

Deno.test("a renamed alias keeps its session and history", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Coder", "!say before"]);
  box.edit("team.lmctl", "alias=Coder", "alias=Builder");
  assert.equal(await box.ok(["chat", "Builder", "!turns"]), "3");
  assert.match(await box.ok(["tail", "Builder"]), /!say before/);
});

Deno.test("after a change of provider, the old session is an error that says to delete it", async () => {
  await using box = await StandIn.seeded();
  box.edit("team.lmctl", "alias=Mock provider=mock", "alias=Mock provider=claude");
  assert.match(await box.fails(["chat", "Mock", "hi"]), /belongs to mock[^]*delete its sessionid/);
  assert.deepEqual(box.cli.calls(), []);
});

Deno.test("a teamfile= line is skipped by seed, and leads to that team's Lead", async () => {
  await using box = await Sandbox.seeded();
  await box.seed("docs/docs.lmctl", "_MEMBER_ alias=Editor provider=mock\n");
  box.edit("team.lmctl", /$/, "_MEMBER_ alias=Docs teamfile=docs/docs.lmctl\n");
  assert.match(await box.ok(["seed"]), /Nothing to seed/);
  await box.ok(["chat", "Docs", "!write here.txt yes"]);
  assert.ok(box.exists("docs/here.txt"));
});

Deno.test("refresh starts an empty session that is told to read durable-memory", async () => {
  await using box = await StandIn.seeded();
  const old = box.sessionOf("Coder");
  await box.ok(["chat", "Coder", "the old secret"]);
  const { sessionId, previousSessionId } = await box.json(["refresh", "team.lmctl", "Coder"]);
  const call = box.cli.calls().at(-1)!;
  assert.deepEqual([previousSessionId, sessionId, box.sessionOf("Coder")], [
    old,
    call.session,
    call.session,
  ]);
  assert.notEqual(call.session, old);
  assert.match(call.prompt, /durable-memory/);
  assert.doesNotMatch(call.prompt + call.system, /old secret/);
});

Deno.test("a failed refresh keeps the old session", async () => {
  await using box = await StandIn.seeded();
  const before = box.read("team.lmctl");
  box.cli.script("%crash");
  assert.match(await box.fails(["refresh", "Coder"]), /the stand-in crashed/);
  assert.equal(box.read("team.lmctl"), before);
  box.cli.script();
  await box.ok(["chat", "Coder", "hi"]);
  assert.equal(box.cli.calls().at(-1)!.session, box.sessionOf("Coder"));
});

Deno.test("a member can refresh another, but not itself or one that is busy", async () => {
  await using box = await StandIn.seeded();
  const [lead, mock] = [box.sessionOf("Lead")!, box.sessionOf("Mock")];
  const calls = JSON.stringify([["refresh", { member: "Lead" }], ["refresh", { member: "Mock" }]]);
  const [self, other] = JSON.parse(await box.ok(["chat", "Lead", `%mcp ${calls}`]));
  assert.deepEqual([self.isError, other.isError], [true, false]);
  assert.match(self.content[0].text, /Lead can't refresh itself/);
  assert.match(
    await box.fails(["refresh", "Lead"], { env: { LMCTL_SELF_SESSIONID: lead } }),
    /can't refresh itself/,
  );
  assert.equal(box.sessionOf("Lead"), lead);
  assert.notEqual(box.sessionOf("Mock"), mock);
  await box.ok(["chat", "Lead", "owed nothing"]);
  assert.equal(box.cli.calls().at(-1)!.prompt, "owed nothing");
  await box.cli.occupy("Coder");
  assert.match(await box.fails(["refresh", "Coder"]), /Coder is busy/);
});

Deno.test("a model is swapped by deleting the session, changing the model and seeding", async () => {
  await using box = await StandIn.seeded();
  const lead = box.sessionOf("Lead");
  box.edit("team.lmctl", /(alias=Coder.*) sessionid=\S+(.*) model=\S+/, "$1$2 model=haiku");
  await box.ok(["seed"]);
  const [{ args, session }, ...others] = box.cli.calls();
  assert.deepEqual([args[args.indexOf("--model") + 1], session, others], [
    "haiku",
    box.sessionOf("Coder"),
    [],
  ]);
  assert.equal(box.sessionOf("Lead"), lead);
});

Deno.test("an alias that is renamed during its seed gets the session", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  cli.script("%hold seed");
  box.write("team.lmctl", "_MEMBER_ alias=Lead provider=claude\n");
  const seed = box.start(["seed"]);
  await cli.reached("seed");
  box.edit("team.lmctl", "Lead", "Boss");
  cli.open("seed");
  assert.equal((await seed.done).code, 0);
  assert.equal(box.sessionOf("Boss"), cli.calls()[0].session);
});

Deno.test("a session that was started elsewhere is briefed once, with its first turn", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  box.write(
    "team.lmctl",
    "Never push to main.\n_MEMBER_ alias=Lead provider=claude sessionid=adopted\n",
  );
  for (const text of ["first", "second"]) await box.ok(["chat", "Lead", text]);
  const [first, second] = cli.calls();
  assert.match(first.prompt, /You are Lead[^]*Never push to main[^]*\nfirst$/);
  assert.equal(second.prompt, "second");
  assert.match(second.system, /Never push to main/);
});

Deno.test("seed names the session that a stale save dropped, and it can be put back", async () => {
  await using box = await Sandbox.seeded();
  const id = box.sessionOf("Lead");
  await box.ok(["chat", "Lead", "work"]);
  box.write("team.lmctl", TEAM);
  const { stderr } = await box.run(["seed"]);
  assert.match(stderr, new RegExp(`^notice: Lead had a session before.* sessionid=${id} `, "m"));
  box.edit("team.lmctl", /sessionid=\S+/, `sessionid=${id}`);
  assert.equal(await box.ok(["chat", "Lead", "!turns"]), "3");
});
