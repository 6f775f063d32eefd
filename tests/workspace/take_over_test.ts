/** Linked worktrees as the earlier releases left them, built here with plain git. */
import assert from "node:assert/strict";
import type { Sandbox } from "../support/sandbox.ts";
import { commitAll, repository } from "./repository.ts";

const BRANCH = "lmctl/team/Ann";

/** Format 1 kept no file beside the folder, and format 2 kept `state` there. */
async function linkedWorktree(box: Sandbox, state?: object) {
  await box.seed("team.lmctl", "_MEMBER_ alias=Ann provider=mock\n");
  const cwd = `${box.lmctlHome}/worktrees/team-Ann-1a2b`;
  await box.git(["worktree", "add", "-q", "-b", BRANCH, cwd]);
  box.write("team.lmctl", `_MEMBER_ alias=Ann provider=mock worktree=yes sessiondir=${cwd}\n`);
  if (state) saveState(box, cwd, state);
  return cwd;
}

function saveState(box: Sandbox, cwd: string, state: object) {
  box.write(`${cwd}.json`, JSON.stringify({ branch: BRANCH, checkout: box.dir, ...state }));
}

async function assertUnlinked(box: Sandbox, cwd: string) {
  assert.equal((await box.git(["worktree", "list"])).split("\n").length, 1);
  assert.ok(Deno.statSync(`${cwd}/.git`).isDirectory && !box.exists(`${cwd}.json`));
}

for (const [format, state] of [[1, undefined], [2, {}]] as const) {
  Deno.test(`format ${format}: commits, and staged, changed and ignored files are taken over`, async () => {
    await using box = await repository();
    box.write(".env", "secret\n");
    const cwd = await linkedWorktree(box, state);
    box.write(`${cwd}/done.txt`, "done\n");
    await commitAll(box, "done", cwd);
    box.write(`${cwd}/app.txt`, "staged\n");
    await box.git(["add", "."], { cwd });
    box.write(`${cwd}/app.txt`, "changed\n");
    box.write(`${cwd}/.env`, "secret\n");

    assert.deepEqual((await box.json(["diff", "Ann"])).files, ["app.txt", "done.txt"]);
    await assertUnlinked(box, cwd);
    await box.git(["gc", "-q", "--prune=now"]);
    assert.equal(await box.git(["status", "-sb"], { cwd }), `## ${BRANCH}\nMM app.txt`);
    assert.equal(await box.git(["show", ":app.txt"], { cwd }), "staged");
    box.write(`${cwd}/.gitignore`, "*.lmctl\ndurable-memory\n");
    await box.ok(["seed"]);
    assert.deepEqual((await box.json(["merge", "Ann"])).leftOut, [".env"]);
    assert.equal(await box.git(["log", "-1", "--format=%s", "main~"]), "done");
    assert.equal(await box.git(["rev-parse", BRANCH]), await box.git(["rev-parse", "main"]));
  });
}

Deno.test("an open merge is taken over, and is finished with git", async () => {
  await using box = await repository();
  const cwd = await linkedWorktree(box);
  box.write(`${cwd}/app.txt`, "Ann\n");
  await commitAll(box, "Ann", cwd);
  box.write("app.txt", "mine\n");
  await commitAll(box, "mine");
  await box.spawn(`${box.bin}/git`, ["merge", "main"], { cwd }).done;

  assert.match(await box.fails(["merge", "Ann"]), /aren't resolved yet, in app\.txt/);
  await assertUnlinked(box, cwd);
  box.write(`${cwd}/app.txt`, "both\n");
  await commitAll(box, "resolved", cwd);
  await box.ok(["merge", "Ann"]);
  assert.match(await box.git(["log", "-1", "--format=%s %p"]), /^resolved \w+ \w+$/);
});

Deno.test("a sync that an earlier release left half done is finished", async () => {
  await using box = await repository();
  const cwd = await linkedWorktree(box);
  for (const name of ["app.txt", "more.txt"]) box.write(name, "mine\n");
  await commitAll(box, "mine");
  const ids = await box.git(["rev-parse", "main~", "main~^{tree}", "main", "main^{tree}"]);
  const [oldHead, from, head, to] = ids.split("\n");
  const pendingSync = { commit: head, from, to, oldHead, head, open: false, conflicts: [] };
  saveState(box, cwd, { pendingSync, setupMade: ["made.txt"] });
  box.write(`${cwd}/app.txt`, "mine\n");
  for (const name of ["made.txt", "new.txt"]) box.write(`${cwd}/${name}`, "new\n");

  assert.deepEqual((await box.json(["sync", "Ann"])).conflicts, []);
  assert.equal(box.read(`${cwd}/more.txt`), "mine\n");
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["new.txt"]);
});

Deno.test("a takeover that was cut short is done again", async () => {
  await using box = await repository();
  const cwd = await linkedWorktree(box);
  box.write(`${cwd}/new.txt`, "new\n");
  await box.git(["add", "."], { cwd });
  // This git fails when the folder's link to git's record has already been replaced.
  const real = Deno.realPathSync(`${box.bin}/git`);
  const script = `#!/bin/sh\ncase "$*" in *" read-tree "*) exit 1;; esac\nexec ${real} "$@"\n`;
  box.writeScript(`${box.root}/failing/git`, script);
  await box.fails(["diff", "Ann"], { env: { PATH: `${box.root}/failing:${box.bin}` } });
  assert.ok(Deno.statSync(`${cwd}/.git`).isDirectory);

  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["new.txt"]);
  assert.equal(await box.git(["status", "--porcelain"], { cwd }), "A  new.txt");
  await assertUnlinked(box, cwd);
});

Deno.test("a submodule that git kept in its record of the worktree is taken over", async () => {
  await using box = await repository();
  for (const name of ["sed", "basename", "uname"]) box.link(name);
  const library = `${box.root}/library`;
  box.write(`${library}/lib.txt`, "library\n");
  await box.git(["init", "-q"], { cwd: library });
  await commitAll(box, "library", library);
  const submodule = ["-c", "protocol.file.allow=always", "submodule", "-q"];
  await box.git([...submodule, "add", library, "deps/lib"]);
  await commitAll(box, "submodule");
  const cwd = await linkedWorktree(box);
  await box.git([...submodule, "update", "--init"], { cwd });
  box.write(`${cwd}/deps/lib/lib.txt`, "changed\n");
  await commitAll(box, "inside", `${cwd}/deps/lib`);

  assert.deepEqual((await box.json(["diff", "Ann"])).unmergeable, ["deps/lib"]);
  await assertUnlinked(box, cwd);
  assert.equal(await box.git(["log", "-1", "--format=%s"], { cwd: `${cwd}/deps/lib` }), "inside");
  assert.equal(await box.git(["status", "--porcelain"], { cwd: `${cwd}/deps/lib` }), "");
});

for (const loss of ["folder", "record", "repository's place"]) {
  Deno.test(`a linked worktree that has lost its ${loss} keeps its commits`, async () => {
    await using box = await repository();
    const folder = await linkedWorktree(box, {});
    box.write(`${folder}/done.txt`, "done\n");
    await commitAll(box, "done", folder);
    let cwd = box.dir;
    if (loss === "repository's place") Deno.renameSync(box.dir, cwd = `${box.root}/moved`);
    else {Deno.removeSync(loss === "folder" ? folder : box.path(".git/worktrees"), {
        recursive: true,
      });}
    await box.ok(["seed"], { cwd });
    assert.deepEqual((await box.json(["merge", "Ann"], { cwd })).newFiles, ["done.txt"]);
    assert.equal((await box.git(["worktree", "list"], { cwd })).split("\n").length, 1);
  });
}
