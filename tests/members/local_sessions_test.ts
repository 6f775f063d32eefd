import assert from "node:assert/strict";
import { setDefault } from "../../grammar/edit.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import { Repository } from "../support/repository.ts";
import { StandIn } from "../support/stand_in.ts";

const MEMBERS = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock worktree=yes
`;
const LOCAL = `_DEFAULTS_ session=local\n${MEMBERS}`;

async function sessionIds(box: Repository, cwd = ".") {
  const { members } = await box.json(["health"], { cwd });
  return members.map(({ sessionId }) => sessionId);
}

Deno.test("a read-only local teamfile serves a clone and a git worktree, and stays clean", async () => {
  await using box = await Repository.with(LOCAL);
  const places = [box.dir, `${box.root}/clone`, `${box.dir}/../tree`];
  await box.git(["clone", "-q", ".", places[1]]);
  await box.git(["worktree", "add", "-q", places[2]]);
  const ids = [];
  for (const cwd of places) {
    Deno.chmodSync(`${cwd}/team.lmctl`, 0o444);
    await box.ok(["seed"], { cwd });
    ids.push(...await sessionIds(box, cwd));
    assert.equal(await box.git(["status", "--porcelain"], { cwd }), "");
  }
  assert.equal(new Set(ids.filter(Boolean)).size, 6);

  const cwd = places[2];
  assert.equal(await box.ok(["chat", "Coder", "!ask team.lmctl:Lead !turns"], { cwd }), "2");
  await box.ok(["chat", "Coder", "!write new.txt added"], { cwd });
  await box.ok(["refresh", "Coder"], { cwd });
  await box.ok(["merge", "Coder"], { cwd });
  assert.deepEqual(places.map((place) => box.exists(`${place}/new.txt`)), [false, false, true]);
  assert.equal(box.read(`${cwd}/team.lmctl`), LOCAL);
});

Deno.test("seed mentions --local once, which keeps sessions, worktrees and history", async () => {
  const members = `${MEMBERS}_MEMBER_ alias=Web provider=mock sessiondir=web\n`;
  await using box = await Repository.with(members, { "web/index.txt": "" });
  assert.match((await box.run(["seed", "Lead"])).stderr, /lmctl seed --local team\.lmctl/);
  assert.doesNotMatch((await box.run(["seed"])).stderr, /--local/);
  await box.ok(["chat", "Coder", "!write new.txt added"]);
  const before = await sessionIds(box);

  await box.ok(["seed", "--local"]);
  const text = box.read("team.lmctl").replace(/ model=\S+/g, "");
  assert.equal(text, `_DEFAULTS_ session=local\n${members}`);
  assert.deepEqual(await sessionIds(box), before);
  assert.equal(await box.ok(["chat", "Coder", "!turns"]), "3");
  assert.deepEqual((await box.json(["diff", "Coder"])).files, ["new.txt"]);
});

Deno.test("a local session follows a plain rename, and a new model or provider is told", async () => {
  await using box = await Repository.with("");
  new StandIn(box);
  await box.ok(["plan", "team.lmctl", "--force", "--local", "--pattern=pair", "--provider=mock"]);
  await box.ok(["seed"]);
  const [lead, coder] = await sessionIds(box);
  box.edit("team.lmctl", "alias=Coder", "alias=Builder model=other");
  const { stdout, stderr } = await box.run(["chat", "Builder", "!turns"]);
  assert.equal(stdout, "2\n");
  assert.match(stderr, /model is now other[^]*lmctl refresh team\.lmctl:Builder/);

  box.edit("team.lmctl", /alias=Lead provider=mock/, "alias=Lead provider=claude");
  assert.match(
    await box.fails(["chat", "Lead", "hi"]),
    /now claude[^]*lmctl refresh team\.lmctl:L/,
  );
  await box.ok(["refresh", "Lead"]);
  const [fresh, kept] = await sessionIds(box);
  assert.deepEqual([fresh === lead, kept], [false, coder]);

  box.edit("team.lmctl", "alias=Builder", "alias=One provider=mock\n_MEMBER_ alias=Two");
  assert.deepEqual(await sessionIds(box), [fresh, null, null]);
});

Deno.test("a default is added without changing anything else in the file", () => {
  const member = "_MEMBER_ alias=A provider=mock";
  const cases = [
    [`\uFEFF${member}\r\n`, `\uFEFF_DEFAULTS_ session=local\r\n${member}\r\n`],
    [`_DEFAULTS_ # none\n${member}`, `_DEFAULTS_ session=local # none\n${member}`],
    [
      `${member}\n_DEFAULTS_ SESSION = file rounds=2`,
      `${member}\n_DEFAULTS_ session=local rounds=2`,
    ],
  ];
  for (const [before, after] of cases) {
    assert.equal(setDefault(parseTeamfile(before), "session", "local"), after);
    assert.equal(parseTeamfile(after).members[0].session, "local");
  }
});
