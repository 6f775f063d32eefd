import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { Repository } from "../support/repository.ts";

const TEAM = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock worktree=yes
_MEMBER_ alias=Web provider=mock sessiondir=web
`;

async function seeded(teamfile = TEAM) {
  const box = await Repository.with(teamfile, { "web/index.txt": "" });
  await box.ok(["seed"]);
  await box.commit();
  return box;
}

function grantsOf(box: Repository, team: string) {
  return box.query("SELECT grant_json FROM members WHERE team = ? AND listed ORDER BY id", team)
    .map(({ grant_json }) => JSON.parse(String(grant_json)));
}

Deno.test("a second clone runs nothing in the first, until it has sessions of its own", async () => {
  await using box = await seeded();
  const cwd = `${box.root}/second`;
  await box.git(["clone", "-q", ".", cwd]);
  await box.ok(["task", "add", "!write x.txt 1"], { cwd });
  for (const args of [["chat", "Lead", "!write x.txt 1"], ["refresh", "Coder"], ["task", "run"]]) {
    const error = await box.fails(args, { cwd });
    assert.ok(error.includes(`${cwd}/team.lmctl is a copy of ${box.dir}/team.lmctl`), error);
    assert.match(error, /lmctl seed --local[^]*lmctl clone/);
  }
  assert.equal(await box.ok(["chat", box.sessionOf("Lead"), "!turns"]), "2");
  await box.ok(["clone", "team.lmctl", "mine.lmctl"], { cwd });
  assert.equal(box.read(`${cwd}/mine.lmctl`).replace(/ model=\S+/g, ""), TEAM);

  await box.ok(["seed", "--local", "team.lmctl"], { cwd });
  await box.ok(["chat", "team.lmctl:Web", "!write x.txt 1"], { cwd });
  assert.ok(box.exists(`${cwd}/web/x.txt`));
  assert.equal(await box.git(["status", "--porcelain"]), "");
  assert.equal(await box.ok(["chat", "Web", "!turns"]), "2");
});

Deno.test("a colleague's clone gets one message, and its way out works", async () => {
  await using box = await seeded();
  const options = { cwd: `${box.root}/theirs`, env: { LMCTL_HOME: `${box.root}/their-home` } };
  await box.git(["clone", "-q", ".", options.cwd]);
  for (const folder of [box.dir, box.lmctlHome]) Deno.removeSync(folder, { recursive: true });
  for (const args of [["seed"], ["chat", "Coder", "hi"]]) {
    const error = await box.fails(args, options);
    assert.equal(error.match(/sessiondir/g)?.length, 1, error);
    assert.match(error, /lmctl seed --local[^]*lmctl clone/);
  }
  const { diagnostics } = await box.json(["lint"], options);
  assert.deepEqual(diagnostics.map(({ code }) => code), ["seeded-elsewhere"]);
  await box.ok(["seed", "--local"], options);
  const text = box.read(`${options.cwd}/team.lmctl`).replace(/ model=\S+/g, "");
  assert.equal(text, `_DEFAULTS_ session=local\n${TEAM}`);
});

Deno.test("a line copied on purpose, and a sessiondir elsewhere, still work", async () => {
  await using box = await seeded();
  const [lead] = box.read("team.lmctl").split("\n");
  const other = box.write(`${box.root}/other/team.lmctl`, `${lead}\n`);
  assert.equal(await box.ok(["chat", `${other}:Lead`, "!write x.txt 1\n!turns"]), "wrote x.txt\n2");
  assert.ok(box.exists("x.txt"));

  await box.seed(
    "away/team.lmctl",
    `_MEMBER_ alias=A provider=mock sessiondir=${box.root}/other\n`,
  );
  cpSync(box.path("away"), `${box.root}/copy`, { recursive: true });
  assert.equal(await box.ok(["chat", `${box.root}/copy/team.lmctl:A`, "!turns"]), "2");
});

Deno.test("all that is kept about a team follows a rename, and then a move", async () => {
  await using box = await seeded();
  await box.ok(["chat", "Coder", "!write new.txt added"]);
  await box.ok(["team", "send", "hello", "--team", "team.lmctl", "--to", "Lead"]);
  await box.add("t1", "!write one.txt 1");
  const members = () => box.query("SELECT id, alias, session_id FROM members ORDER BY id");
  const before = members();

  Deno.renameSync(box.path("team.lmctl"), box.path("crew.lmctl"));
  assert.deepEqual(await box.states(), { t1: "queued" });
  const cwd = `${box.root}/moved`;
  Deno.renameSync(box.dir, cwd);
  const error = await box.fails(["chat", "Lead", "hi"], { cwd });
  assert.ok(error.includes(box.dir) && error.includes("lmctl lint --fix"), error);
  await box.ok(["lint", "--fix"], { cwd });
  assert.equal(await box.ok(["chat", "Coder", "!ask Web !turns"], { cwd }), "2");

  // Turns, mail and spending hang on these ids.
  assert.deepEqual(members(), before);
  const paths = box.query(
    `SELECT team FROM members UNION SELECT team FROM tasks
     UNION SELECT path FROM teams WHERE used_at > 0 UNION SELECT teamfile FROM inboxes`,
  );
  assert.deepEqual(paths.map(({ team }) => team), [`${cwd}/crew.lmctl`]);
  const [lead, coder, web] = grantsOf(box, `${cwd}/crew.lmctl`);
  assert.deepEqual([lead.dir, web.dir, coder.memory], [cwd, `${cwd}/web`, `${cwd}/durable-memory`]);
  assert.equal(await box.git(["status", "--porcelain"], { cwd: coder.dir }), "?? new.txt");
  assert.equal(JSON.parse(box.read(`${coder.dir}.lmctl/state.json`)).checkout, cwd);
});

Deno.test("a local team follows its folder, and a line gains nothing by a rename", async () => {
  await using box = await seeded("_MEMBER_ alias=Lead provider=mock session=local\n");
  const cwd = `${box.root}/moved`;
  Deno.renameSync(box.dir, cwd);
  assert.equal(await box.ok(["chat", "Lead", "!turns"], { cwd }), "2");

  box.write(`${cwd}/new.lmctl`, box.read(`${cwd}/team.lmctl`).replace("\n", " access=full\n"));
  Deno.removeSync(`${cwd}/team.lmctl`);
  assert.match(await box.fails(["chat", "Lead", "hi"], { cwd }), /more than was confirmed/);
});

Deno.test("a copy has no grants, even once it stands in for a deleted original", async () => {
  await using box = await seeded("_MEMBER_ alias=Lead provider=mock access=full\n");
  const [early, late] = [`${box.root}/early`, `${box.root}/late`];
  for (const copy of [early, late]) cpSync(box.dir, copy, { recursive: true });
  await box.ok(["health"], { cwd: early });
  Deno.removeSync(box.dir, { recursive: true });
  await box.ok(["health"], { cwd: late });
  for (const copy of [early, late]) assert.deepEqual(grantsOf(box, `${copy}/team.lmctl`), [null]);
  await box.ok(["lint", "--fix"], { cwd: late });
  assert.equal(await box.ok(["chat", "Lead", "!turns"], { cwd: late }), "2");
});

Deno.test("tasks keep their worktrees and their landing branch through a rename and a move", async () => {
  await using box = await seeded("_MEMBER_ alias=Lead provider=mock session=local\n");
  await box.add("t1", "!write one.txt 1");
  await box.add("t2", "!write two.txt 2\n!fail provider_error");
  await box.fails(["task", "run"]);
  const branches = ["branch", "--format=%(refname)"];
  const before = await box.git(branches);
  const worktreeOfT2 = () => box.query("SELECT worktree FROM tasks WHERE name = 't2'")[0].worktree;
  const worktree = worktreeOfT2();
  assert.ok(worktree);

  const cwd = `${box.root}/moved`;
  Deno.renameSync(box.path("team.lmctl"), box.path("crew.lmctl"));
  Deno.renameSync(box.dir, cwd);
  await box.ok(["task", "retry", "t2"], { cwd });
  await box.run(["task", "run"], { cwd });
  assert.equal(worktreeOfT2(), worktree);
  assert.equal(await box.git(branches, { cwd }), before);
});

Deno.test("a file written where a confirmed team was is not confirmed by its first use", async () => {
  await using box = await seeded("_MEMBER_ alias=Lead provider=mock\n");
  const wider = box.read("team.lmctl").replace("\n", " access=full\n");
  Deno.renameSync(box.path("team.lmctl"), box.path("aside.lmctl"));
  await box.ok(["health", "aside.lmctl"]);
  box.write("team.lmctl", wider);
  assert.match(await box.fails(["chat", "team.lmctl:Lead", "hi"]), /more than was confirmed/);
  await box.ok(["seed", "team.lmctl"]);
  await box.ok(["chat", "team.lmctl:Lead", "hi"]);
});

Deno.test("a deleted team's tasks go neither to a later clone nor after one of its lines", async () => {
  await using box = await seeded();
  const [second, third] = [`${box.root}/second`, `${box.root}/third`];
  await box.git(["clone", "-q", ".", second]);
  await box.ok(["task", "add", "in the clone"], { cwd: second });
  Deno.removeSync(second, { recursive: true });
  await box.git(["clone", "-q", ".", third]);
  await box.ok(["health"], { cwd: third });

  await box.ok(["task", "add", "in the first"]);
  box.write("other.lmctl", `${box.read("team.lmctl").split("\n")[0]}\n`);
  Deno.removeSync(box.path("team.lmctl"));
  await box.ok(["health", "other.lmctl"]);
  const teams = box.query("SELECT team FROM tasks ORDER BY id").map(({ team }) => team);
  assert.deepEqual(teams, [`${second}/team.lmctl`, box.path("team.lmctl")]);
});

Deno.test("a copy is refused though its first line is borrowed from a third team", async () => {
  await using box = await seeded();
  const other = box.write(`${box.root}/other/other.lmctl`, "_MEMBER_ alias=Guest provider=mock\n");
  await box.ok(["seed", other]);
  box.write("team.lmctl", box.read(other) + box.read("team.lmctl"));
  const cwd = `${box.root}/copy`;
  cpSync(box.dir, cwd, { recursive: true });
  assert.match(await box.fails(["chat", "Lead", "hi"], { cwd }), /is a copy of/);
});
