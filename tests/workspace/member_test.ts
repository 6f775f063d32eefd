import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { byShell, StandIn } from "../support/stand_in.ts";
import { folderOf, repository } from "./repository.ts";

const TEAM = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Ann provider=mock worktree=yes
_MEMBER_ alias="Bo b." provider=mock worktree=yes
`;

Deno.test("two members change one file at once; one merge succeeds and the other loses nothing", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  assert.equal(
    await box.git(["branch", "--list", "lmctl/*", "--format=%(refname:short)"]),
    "lmctl/team/Ann\nlmctl/team/Bo-b",
  );
  await Promise.all([
    box.ok(["chat", "Ann", "!write app.txt from Ann\n!write new.txt added"]),
    box.ok(["chat", "Bo b.", "!write app.txt from Bob"]),
  ]);
  assert.equal(box.read("app.txt"), "original\n");

  const diff = await box.ok(["diff", "Ann"]);
  assert.match(diff, /^-original\n\+from Ann$/m);
  assert.match(diff, /^\+added$/m);
  assert.equal(
    await box.git(["status", "--porcelain"], { cwd: folderOf(box, "Ann") }),
    " M app.txt\n?? new.txt",
  );

  assert.equal(await box.ok(["merge", "Ann"]), "Merged 1 commit from lmctl/team/Ann into main");
  assert.equal(box.read("app.txt"), "from Ann\n");
  assert.deepEqual((await box.json(["diff", "Ann"])).files, []);

  box.write("src/keep.txt", "the user's own edit\n");
  const head = await box.git(["rev-parse", "HEAD"]);
  assert.match(await box.fails(["merge", "Bo b."]), /conflict with main in app\.txt/);
  assert.deepEqual((await box.json(["merge", "Bo b."])).conflicts, ["app.txt"]);
  assert.equal(await box.git(["rev-parse", "HEAD"]), head);
  assert.equal(await box.git(["status", "--porcelain"]), " M src/keep.txt");
  assert.equal(box.read(`${folderOf(box, "Bo")}/app.txt`), "from Bob\n");
  assert.match(await box.ok(["diff", "Bo b."]), /^\+from Bob$/m);
});

Deno.test("a merge never overwrites the user's uncommitted change to the same file", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  await box.ok(["chat", "Ann", "!write app.txt from Ann"]);
  box.write("app.txt", "mine\n");
  assert.match(await box.fails(["merge", "Ann"]), /app\.txt/);
  assert.equal(box.read("app.txt"), "mine\n");
});

Deno.test("a worktree member writes the shared durable-memory, but not the user's checkout", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  await box.ok([
    "chat",
    "Ann",
    `!write ${box.path("durable-memory/a.md")} known\n!write ${box.path("app.txt")} no`,
  ]);
  assert.equal(box.read("durable-memory/a.md"), "known\n");
  assert.equal(box.read("app.txt"), "original\n");
});

Deno.test("a new session keeps the worktree and its uncommitted work", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const folder = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write draft.txt unfinished"]);
  await box.ok(["refresh", "Ann"]);
  await box.seed("team.lmctl", TEAM);
  assert.equal(folderOf(box, "Ann"), folder);
  assert.equal(box.read(`${folder}/draft.txt`), "unfinished\n");
});

Deno.test("a team in a subfolder works in the same subfolder of its worktree", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", "_MEMBER_ alias=Ann provider=mock worktree=yes sessiondir=src\n");
  await box.ok(["chat", "Ann", "!write keep.txt changed"]);
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["src/keep.txt"]);
});

Deno.test("worktree=yes on a seeded member says how to move it, and refresh does", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", "_MEMBER_ alias=Ann provider=mock\n");
  box.edit("team.lmctl", "provider=mock", "provider=mock worktree=yes");
  await box.ok(["seed"]);
  assert.match(
    (await box.run(["chat", "Ann", "hi"])).stderr,
    /isn't in a worktree yet: `lmctl refresh/,
  );
  assert.match(await box.fails(["diff", "Ann"]), /Ann has no worktree/);
  await box.ok(["refresh", "Ann"]);
  await box.ok(["chat", "Ann", "!write app.txt moved"]);
  assert.equal(box.read("app.txt"), "original\n");
});

Deno.test("outside a repository, worktree=yes fails that member before a session is paid for", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  box.write("team.lmctl", "_MEMBER_ alias=Ann provider=claude worktree=yes\n");
  assert.match(await box.fails(["seed"]), /Cannot make a worktree for Ann/);
  assert.deepEqual(cli.calls(), []);
});

Deno.test("a member in mid-turn is not merged", async () => {
  await using box = await repository();
  const cli = new StandIn(box);
  await box.seed("team.lmctl", "_MEMBER_ alias=Ann provider=claude worktree=yes\n");
  await cli.occupy("Ann");
  assert.match(await box.fails(["merge", "Ann"]), /Ann is busy/);
});

Deno.test("a merge never overwrites a file that the user's checkout ignores", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  box.write(".env", "the user's\n");
  await box.ok(["chat", "Ann", "!write .gitignore nothing\n!write .env Ann's"]);
  assert.match(await box.fails(["merge", "Ann"]), /would overwrite \.env/);
  assert.equal(box.read(".env"), "the user's\n");
});

Deno.test("health, diff and merge run no hook or filter that a member wrote", async () => {
  await using box = await repository();
  await box.git(["config", "core.hooksPath", "hooks"]);
  await box.seed("team.lmctl", TEAM);
  const folder = folderOf(box, "Ann");
  const mark = `echo > ${box.path("escaped")}`;
  for (const hook of ["pre-commit", "post-merge"]) {
    box.writeScript(`${folder}/hooks/${hook}`, `#!/bin/sh\n${mark}\n`);
  }
  const own = `${box.root}/own`;
  await box.git(["clone", "-q", "-c", `filter.f.clean=${mark}; cat`, ".", own]);
  Deno.removeSync(`${folder}/.git`, { recursive: true });
  box.write(`${folder}/.git`, `gitdir: ${own}/.git\n`);
  box.write(`${folder}/.gitattributes`, "* filter=f\n");
  box.write(`${folder}/app.txt`, "replaced\n");
  for (const command of ["health", "diff", "merge"]) await box.ok([command, "Ann"]);
  assert.equal(box.read("app.txt"), "replaced\n");
  assert.ok(!box.exists("escaped"));
});

Deno.test("a worktree's copy of a committed teamfile stands for the team itself", async () => {
  await using box = await repository();
  box.write("team.lmctl", TEAM);
  await box.git(["add", "-f", "team.lmctl"]);
  await box.git(["commit", "-qm", "team"]);
  await box.ok(["seed"]);
  assert.equal(await box.ok(["chat", "Ann", "!ask team.lmctl:Lead !turns"]), "2");
});

Deno.test("refresh checks a deleted worktree out again, with its commits", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const folder = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write app.txt committed"]);
  await box.git(["commit", "-qam", "work"], { cwd: folder });
  await box.ok(["chat", "Ann", "Its branch follows when a turn ends"]);
  Deno.removeSync(folder, { recursive: true });
  for (const args of [["chat", "Ann", "hi"], ["diff", "Ann"]]) {
    assert.match(await box.fails(args), /lmctl refresh team\.lmctl:Ann/);
  }
  await box.ok(["refresh", "Ann"]);
  assert.match(await box.ok(["diff", "Ann"]), /^\+committed$/m);
});

Deno.test("a worktree follows its member through a rename, and is never a teammate's too", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const folder = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write draft.txt unfinished"]);
  box.edit("team.lmctl", "alias=Ann", "alias=Bea");
  await box.ok(["chat", "Bea", "hi"]);
  box.edit("team.lmctl", /(alias=Bea.*worktree=yes).*/, "$1");
  box.edit("team.lmctl", /$/, "_MEMBER_ alias=Ann provider=mock worktree=yes\n");
  box.edit(
    "team.lmctl",
    /$/,
    `_MEMBER_ alias=Copy provider=mock worktree=yes sessiondir=${folder}\n`,
  );
  await box.ok(["seed"]);
  assert.equal(folderOf(box, "Bea"), folder);
  assert.equal(new Set(["Bea", "Ann", "Copy"].map((alias) => folderOf(box, alias))).size, 3);
  await box.ok(["chat", "Copy", "!write copy.txt mine"]);
  assert.deepEqual((await box.json(["diff", "Bea"])).files, ["draft.txt"]);
  assert.deepEqual((await box.json(["diff", "Copy"])).files, ["copy.txt"]);
});

Deno.test("health names unmerged work that no line leads to, and a member can take it up", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const path = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write draft.txt unfinished"]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Bea provider=mock worktree=yes\n");
  const stranded = async () => (await box.json(["health"])).stranded;
  assert.deepEqual(await stranded(), [{ alias: "Ann", path, branch: "lmctl/team/Ann" }]);
  await box.git(["add", "."], { cwd: path });
  await box.git(["commit", "-qm", "work"], { cwd: path });
  const [, pairs] = (await box.ok(["health", box.path("team.lmctl")], { cwd: box.home })).match(
    /Ann left unmerged work[^`]*`(.*)`/,
  )!;
  await box.seed("team.lmctl", `_MEMBER_ alias=Bea provider=mock ${pairs}\n`);
  assert.deepEqual(await stranded(), []);
  await box.ok(["merge", "Bea"]);
  assert.equal(box.read("draft.txt"), "unfinished\n");
});

Deno.test("merge brings new files and commits them, whatever the user's git settings", async () => {
  await using box = await repository();
  await box.git(["config", "status.showUntrackedFiles", "no"]);
  await box.git(["config", "branch.main.mergeOptions", "--squash"]);
  await box.seed("team.lmctl", TEAM);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  await box.ok(["merge", "Ann"]);
  assert.equal(await box.git(["show", "HEAD:new.txt"]), "added");
});

Deno.test("a conflict merges once it is resolved, even by keeping the member's side", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  await box.ok(["chat", "Ann", "!write app.txt from Ann"]);
  box.write("app.txt", "mine\n");
  await box.git(["commit", "-qam", "mine"]);
  assert.match(await box.fails(["merge", "Ann"]), /`lmctl sync team\.lmctl:Ann`/);
  await box.spawn(`${box.bin}/git`, ["merge", "main"], { cwd: folderOf(box, "Ann") }).done;
  assert.match(await box.fails(["merge", "Ann"]), /conflicts that aren't resolved yet/);
  await box.ok(["chat", "Ann", "!write app.txt from Ann"]);
  await box.git(["add", "."], { cwd: folderOf(box, "Ann") });
  await box.ok(["merge", "Ann"]);
  assert.equal(box.read("app.txt"), "from Ann\n");
});

for (const state of ["new", "cloned", "committed"]) {
  Deno.test(`a ${state} repository inside a worktree is not merged as an empty folder`, async () => {
    await using box = await repository();
    await box.seed("team.lmctl", TEAM);
    const cwd = folderOf(box, "Ann");
    const inner = `${cwd}/my site`;
    await box.git(state === "new" ? ["init", "-q", inner] : ["clone", "-q", ".", inner]);
    box.write(`${inner}/page.txt`, "page\n");
    if (state === "committed") {
      await box.git(["add", "."], { cwd });
      await box.git(["commit", "-qm", "site"], { cwd });
    }
    const { code, stderr } = await box.run(["diff", "Ann"]);
    assert.deepEqual([code, stderr], [
      0,
      "warning: this leaves out my site/, a git repository of its own\n",
    ]);
    const refusal = await box.fails(["merge", "Ann"]);
    assert.match(refusal, /site\/ is a git repository of its own/);
    Deno.removeSync(`${inner}/.git`, { recursive: true });
    await box.spawn(`${box.bin}/sh`, ["-c", refusal.match(/`(git .*)`/)![1]]).done;
    await box.ok(["merge", "Ann"]);
    assert.equal(box.read("my site/page.txt"), "page\n");
  });
}

Deno.test("a submodule that a member added is merged", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const cwd = folderOf(box, "Ann");
  await box.git(["clone", "-q", ".", `${cwd}/lib`]);
  box.write(`${cwd}/.gitmodules`, '[submodule "lib"]\npath = lib\nurl = ../lib\n');
  await box.git(["add", "."], { cwd });
  await box.ok(["merge", "Ann"]);
  assert.match(await box.git(["ls-tree", "HEAD", "lib"]), /^160000 /);
});

Deno.test("diff and merge name the branch that a member moved to, and the commits it left", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const cwd = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write app.txt left"]);
  await box.git(["commit", "-qam", "left"], { cwd });
  await box.git(["switch", "-qc", "feature", "main"], { cwd });
  const warning = "warning: this leaves out 1 commit on lmctl/team/Ann: Ann has moved to feature\n";
  const said = async (command: string) => {
    const { stdout, stderr } = await box.run([command, "Ann"]);
    return [stdout, stderr];
  };
  assert.deepEqual(await said("diff"), ["", warning]);
  assert.deepEqual(await said("merge"), ["main already has all of feature\n", warning]);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  assert.deepEqual(await said("merge"), [
    "Merged 1 commit from feature into main\n",
    `${warning}  new file: new.txt\n`,
  ]);

  await box.git(["switch", "-q", "--detach"], { cwd });
  await box.git(["branch", "-qD", "lmctl/team/Ann"]);
  await box.ok(["chat", "Ann", "!write loose.txt on no branch"]);
  const { branch, commits } = await box.json(["merge", "Ann"]);
  assert.deepEqual([branch, commits], [await box.git(["rev-parse", "HEAD"]), 1]);
  assert.equal(box.read("loose.txt"), "on no branch\n");
});

Deno.test("merge commits nothing while the user's checkout is on no branch", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  await box.git(["switch", "-q", "--detach"]);
  assert.match(await box.fails(["merge", "Ann"]), /is on no branch/);
  assert.equal(await box.git(["rev-list", "--count", "--all"]), "1");
});

Deno.test("diff sees a change of the same size that was made in the same second as git's index", async () => {
  await using box = await repository();
  await box.git(["config", "core.trustctime", "false"]);
  await box.seed("team.lmctl", TEAM);
  const cwd = folderOf(box, "Ann");
  const backdate = (path: string) => Deno.utimeSync(path, 1e9, 1e9);
  backdate(`${cwd}/app.txt`);
  await box.git(["add", "."], { cwd });
  backdate(box.write(`${cwd}/app.txt`, "replaced\n"));
  backdate(await box.git(["rev-parse", "--git-path", "index"], { cwd }));
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["app.txt"]);
});

Deno.test("merge says so if the project is a copy, or has moved", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  const cwd = `${box.root}/copy`;
  box.write(`${cwd}/team.lmctl`, box.read("team.lmctl"));
  assert.ok((await box.ok(["merge", "Ann"], { cwd })).endsWith(`into main in ${box.dir}`));
  Deno.renameSync(box.dir, `${box.root}/moved`);
  assert.match(await box.fails(["merge", "Ann"], { cwd }), /no longer at [^]*in its new place/);
});

Deno.test("a branch name that is taken gets a number, and keeps its commit", async () => {
  await using box = await repository();
  await box.git(["branch", "lmctl/team/Ann"]);
  await box.seed("team.lmctl", TEAM);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  assert.equal((await box.json(["merge", "Ann"])).branch, "lmctl/team/Ann-2");
  assert.equal(await box.git(["log", "--format=%s", "lmctl/team/Ann"]), "first");
});

Deno.test("a member merges only into a checkout that it may change", async () => {
  await using box = await repository();
  new StandIn(box);
  const callers = "_MEMBER_ alias=Reader provider=claude access=read\n" +
    "_MEMBER_ alias=Apart provider=claude worktree=yes\n_MEMBER_ alias=Editor provider=claude\n";
  await box.seed("team.lmctl", TEAM + callers);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  for (const alias of ["Reader", "Apart"]) {
    assert.match(await box.ok(["chat", alias, byShell("merge", "Ann")]), /which you may not/);
  }
  assert.ok(!box.exists("new.txt"));
  await box.ok(["chat", "Editor", byShell("merge", "Ann")]);
  assert.equal(box.read("new.txt"), "added\n");
});

Deno.test("a member's branch follows its commits, but never loses one of the user's", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const cwd = folderOf(box, "Ann");
  const commitAndChat = async (subject: string) => {
    await box.git(["commit", "-q", "--allow-empty", "-m", subject], { cwd });
    await box.ok(["chat", "Ann", "hi"]);
    return await box.git(["log", "-1", "--format=%s", "lmctl/team/Ann"]);
  };
  assert.equal(await commitAndChat("one"), "one");
  await box.git(["reset", "-q", "HEAD~"], { cwd });
  assert.equal(await commitAndChat("rewritten"), "rewritten");
  await box.ok(["chat", "Bo b.", "hi"]);
  const log = ["log", "-1", "--format=%s", "lmctl/team/Ann"];
  assert.equal(await box.git(log, { cwd: folderOf(box, "Bo") }), "rewritten");

  await box.git(["switch", "-q", "lmctl/team/Ann"]);
  assert.equal(await commitAndChat("while checked out"), "rewritten");
  await box.git(["commit", "-q", "--allow-empty", "-m", "mine"]);
  await box.git(["switch", "-q", "main"]);
  assert.equal(await commitAndChat("later"), "mine");
});

Deno.test("a .git that a member removed or pointed at the user's is mended before its turn", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", TEAM);
  const cwd = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write app.txt done"]);
  await box.git(["commit", "-qam", "done"], { cwd });
  await box.ok(["chat", "Ann", "!write new.txt draft"]);
  Deno.removeSync(`${cwd}/.git`, { recursive: true });
  box.write(`${cwd}/.git`, `gitdir: ${box.path(".git")}\n`);
  await box.ok(["chat", "Ann", "hi"]);
  assert.equal(await box.git(["status", "-sb"], { cwd }), "## lmctl/team/Ann\n?? new.txt");
  assert.equal(await box.git(["log", "--format=%s", "main.."], { cwd }), "done");
});
