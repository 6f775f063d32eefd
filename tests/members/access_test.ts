import assert from "node:assert/strict";
import { Sandbox, TEAM } from "../support/sandbox.ts";
import { byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

Deno.test("each access level writes what it may, and a teammate runs at its own", async () => {
  await using box = new Sandbox();
  box.write("sub/.keep", "");
  await box.seed(
    "team.lmctl",
    `${
      TEAM.replace("Coder", "Coder sessiondir=sub")
    }_MEMBER_ alias=Ops provider=mock access=full\n`,
  );
  const wrote = async (chain: string[], path: string) => {
    await box.ok([
      "chat",
      chain[0],
      `${chain.slice(1).map((alias) => `!ask ${alias} `).join("")}!write ${box.path(path)} x`,
    ]);
    return box.exists(path);
  };
  assert.equal(await wrote(["Reviewer"], "a"), false);
  assert.equal(await wrote(["Ops", "Reviewer"], "a"), false);
  assert.equal(await wrote(["Reviewer", "Coder"], "sub/b"), true);
  assert.equal(await wrote(["Coder"], "durable-memory/c"), true);
  assert.equal(await wrote(["Coder"], "sub-sibling"), false);
  assert.equal(await wrote(["Reviewer", "Ops"], `${box.home}/d`), true);
});

Deno.test("a wider grant is denied until a person's seed confirms it", async () => {
  const line = '_MEMBER_ alias=Coder provider=mock allow="npm test" budget=5\n';
  const widenings: [string | RegExp, string, RegExp][] = [
    ["budget=5", "budget=5 access=full", /access=full/],
    ["npm test", "npm", /allow="npm"/],
    ["budget=5", "budget=50", /budget=50/],
    [" budget=5", "", /no budget/],
    [/(sessiondir=\S+)/, "$1/..", /sessiondir=/],
  ];
  await using box = await Sandbox.seeded(line);
  const confirmed = box.read("team.lmctl");
  for (const [from, to, named] of widenings) {
    box.edit("team.lmctl", from, to);
    const { errorKind, message } = await box.json(["chat", "Coder", "hi"]);
    assert.equal(errorKind, "access_denied");
    assert.match(message, named);
    assert.match(message, /`lmctl seed team\.lmctl`/);
    assert.match((await box.run(["seed"])).stderr, named);
    await box.ok(["chat", "Coder", "hi"]);
    await box.seed("team.lmctl", confirmed);
  }
});

Deno.test("a narrower grant applies at once", async () => {
  await using box = await Sandbox.seeded();
  box.edit("team.lmctl", "alias=Coder", "alias=Coder access=read");
  assert.match(await box.ok(["chat", "Coder", "!write a.txt x"]), /denied/);
});

Deno.test("a member can't widen a grant by editing, renaming, relinking or seeding", async () => {
  await using box = await StandIn.seeded(
    STAND_IN_TEAM.replace("alias=Mock", "alias=Mock access=read"),
  );
  const ask = async (...args: string[]) =>
    JSON.parse(await box.ok(["chat", "Lead", byShell(...args)]));
  box.edit("team.lmctl", "alias=Mock access=read", "alias=Renamed access=full");
  assert.equal((await ask("seed")).code, 0);
  assert.match(
    (await ask("chat", "Renamed", "!write a.txt x")).stderr,
    /asks for more than was confirmed: access=full \(was read\)/,
  );
  assert.match((await ask("refresh", "Renamed")).stderr, /asks for more/);

  Deno.removeSync(box.path("durable-memory"));
  Deno.symlinkSync(box.home, box.path("durable-memory"));
  assert.match(await box.fails(["chat", "Coder", "hi"]), /durable-memory at/);
});

Deno.test("a member with no record gets no more than its caller has", async () => {
  await using box = await StandIn.seeded(
    `${STAND_IN_TEAM}_MEMBER_ alias=Reader provider=mock access=read\n`,
  );
  box.write("new.lmctl", "_MEMBER_ alias=Helper provider=mock access=full\n");
  assert.equal(
    JSON.parse(await box.ok(["chat", "team.lmctl:Lead", byShell("seed", "new.lmctl")])).code,
    0,
  );
  const write = (caller: string, path: string) =>
    box.run(["chat", `team.lmctl:${caller}`, `!ask new.lmctl:Helper !write ${path} x`]);
  assert.match(
    (await write("Mock", "../outside")).stderr,
    /Helper runs at access=edit, within its caller's grant/,
  );
  await write("Reader", "by-reader");
  await write("Mock", "by-editor");
  assert.deepEqual(["../outside", "by-reader", "by-editor"].map((path) => box.exists(path)), [
    false,
    false,
    true,
  ]);
});

Deno.test("an operator's first use of a team records its grants", async () => {
  await using box = await Sandbox.seeded();
  box.write("copy.lmctl", box.read("team.lmctl"));
  await box.ok(["chat", "copy.lmctl:Lead", "hi"]);
  box.edit("copy.lmctl", "access=read", "access=edit");
  assert.equal((await box.json(["chat", "copy.lmctl:Reviewer", "hi"])).errorKind, "access_denied");
});

Deno.test("seed prints the grants that are full", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", `${TEAM}_MEMBER_ alias=Ops provider=mock access=full\n`);
  assert.deepEqual((await box.run(["seed"])).stderr.match(/confirmed.*/g), [
    "confirmed for Ops: access=full",
  ]);
});

Deno.test("a line that is new since the last seed gets no more than the default, even from an operator", async () => {
  await using box = await Sandbox.seeded("_MEMBER_ alias=Lead provider=mock budget=1\n");
  const line = box.read("team.lmctl");
  box.edit("team.lmctl", "alias=Lead", "alias=Old");
  await box.ok(["health"]);
  box.edit("team.lmctl", /$/, line.replace(" budget=1", ""));
  assert.match(await box.fails(["chat", "Lead", "hi"]), /confirmed: no budget/);
  box.edit(
    "team.lmctl",
    /$/,
    "_MEMBER_ alias=Ops provider=mock access=full\n_MEMBER_ alias=Plain provider=mock\n",
  );
  assert.match(await box.fails(["refresh", "Ops"]), /confirmed: access=full/);
  await box.ok(["refresh", "Plain"]);
});

Deno.test("a member with no record spends from its caller's daily budget", async () => {
  await using box = await StandIn.seeded(
    STAND_IN_TEAM.replace("alias=Lead", "alias=Lead budget=1"),
  );
  box.write("new.lmctl", "_MEMBER_ alias=Helper provider=mock\n");
  const spend = byShell("chat", "new.lmctl:Helper", "!spend 50");
  const replies = await box.ok([
    "chat",
    "team.lmctl:Lead",
    [byShell("seed", "new.lmctl"), spend, spend].join("\n"),
  ]);
  assert.match(replies, /Lead's daily budget= of \$1\.00 is reached: \$50\.00 spent/);
  assert.equal((await box.json(["cost"])).totalUsd, 50);
});
