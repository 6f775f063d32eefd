/** Repositories as people really have them, and what happens to them. */
import assert from "node:assert/strict";
import type { Sandbox } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";
import { ANN, commitAll, folderOf, followHint, repository } from "./repository.ts";

async function addSubmodule(box: Sandbox) {
  const cwd = `${box.root}/library`;
  box.write(`${cwd}/lib.txt`, "library\n");
  await box.git(["init", "-q"], { cwd });
  await commitAll(box, "library", cwd);
  await box.git(["-c", "protocol.file.allow=always", "submodule", "add", "-q", cwd, "lib"]);
  await commitAll(box, "submodule");
}

async function repositoryWithSubmodule() {
  const box = await repository();
  // `git submodule` is a shell script.
  for (const name of ["sed", "basename", "uname"]) box.link(name);
  await addSubmodule(box);
  return box;
}

Deno.test("a submodule is filled, and work in it is shown, and refused until it is safe", async () => {
  await using box = await repositoryWithSubmodule();
  await box.seed("team.lmctl", ANN);
  const lib = `${folderOf(box, "Ann")}/lib`;
  assert.equal(box.read(`${lib}/lib.txt`), "library\n");
  assert.deepEqual((await box.json(["diff", "Ann"])).files, []);

  await box.git(["config", "filter.f.clean", `echo > ${box.path("escaped")}; cat`], { cwd: lib });
  box.write(`${lib}/.gitattributes`, "* filter=f\n");
  box.write(`${lib}/lib.txt`, "changed\n");
  const { files, patch, unmergeable } = await box.json(["diff", "Ann"]);
  assert.deepEqual([files, unmergeable], [["lib/.gitattributes", "lib/lib.txt"], ["lib"]]);
  assert.match(patch, /^\+\+\+ b\/lib\/lib\.txt\n.*\n-library\n\+changed$/m);
  assert.match(await box.fails(["merge", "Ann"]), /submodule lib .* in .*lib\/lib\.txt/);
  assert.ok(!box.exists("escaped"), "the member's filter ran");

  Deno.removeSync(`${lib}/.gitattributes`);
  await commitAll(box, "inside", lib);
  assert.match(await box.ok(["diff", "Ann"]), /^\+changed$/m);
  const refusal = await box.fails(["merge", "Ann"]);
  assert.match(refusal, /submodule lib .* commits that only this worktree has/);
  await followHint(box, refusal);
  await box.ok(["merge", "Ann"]);
  const pointer = await box.git(["rev-parse", "HEAD:lib"]);
  assert.equal(await box.git(["show", `${pointer}:lib.txt`], { cwd: "lib" }), "changed");
});

Deno.test("sync moves a submodule on, unless that would cost work in it", async () => {
  await using box = await repositoryWithSubmodule();
  await box.seed("team.lmctl", ANN);
  const lib = `${folderOf(box, "Ann")}/lib`;
  box.write("lib/lib.txt", "newer\n");
  await commitAll(box, "newer", "lib");
  await commitAll(box, "move the submodule");
  box.write(`${lib}/draft.txt`, "draft\n");
  assert.match(await box.fails(["sync", "Ann"]), /lib\/draft\.txt/);
  Deno.removeSync(`${lib}/draft.txt`);
  await box.ok(["sync", "Ann"]);
  assert.equal(box.read(`${lib}/lib.txt`), "newer\n");
  assert.deepEqual((await box.json(["diff", "Ann"])).files, []);
});

Deno.test("a file in the folder of a submodule that nobody filled is named", async () => {
  await using box = await repositoryWithSubmodule();
  await box.git(["submodule", "deinit", "-q", "lib"]);
  await box.seed("team.lmctl", ANN);
  await box.ok(["chat", "Ann", "!write lib/new.txt added"]);
  assert.match(await box.ok(["diff", "Ann"]), /^\+added$/m);
  assert.match(await box.fails(["merge", "Ann"]), /submodule lib .* lib\/new\.txt/);
});

Deno.test("a worktree is taken up again after the store is deleted", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  const folder = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write draft.txt unfinished"]);
  for (const { name } of Deno.readDirSync(box.lmctlHome)) {
    if (name.startsWith("teams.db")) Deno.removeSync(`${box.lmctlHome}/${name}`);
  }
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["draft.txt"]);
  await box.ok(["refresh", "Ann"]);
  assert.equal(folderOf(box, "Ann"), folder);
  await box.ok(["merge", "Ann"]);
  assert.equal(box.read("draft.txt"), "unfinished\n");
});

Deno.test("a member that a git hook started is not tied to the hook's repository", async () => {
  await using box = await repository();
  const cli = new StandIn(box);
  await box.seed("team.lmctl", "_MEMBER_ alias=Ann provider=claude worktree=yes\n");
  const env = {
    GIT_INDEX_FILE: box.path(".git/index.lock"),
    GIT_DIR: box.path(".git"),
    GIT_WORK_TREE: box.dir,
    GIT_SSH_COMMAND: "ssh -4",
  };
  await box.ok(["chat", "Ann", "hi"], { env });
  const given = Object.keys(cli.calls().at(-1)!.env).filter((name) => name in env);
  assert.deepEqual(given, ["GIT_SSH_COMMAND"]);
});

Deno.test("a link to an ignored folder is left out, even if the member committed it", async () => {
  await using box = await repository();
  box.write("node_modules/dep/index.js", "dependency\n");
  await box.seed("team.lmctl", ANN);
  const cwd = folderOf(box, "Ann");
  Deno.symlinkSync(box.path("node_modules"), `${cwd}/node_modules`);
  Deno.symlinkSync("src", `${cwd}/sources`);
  const { files, leftOut } = await box.json(["diff", "Ann"]);
  assert.deepEqual([files, leftOut], [["sources"], ["node_modules"]]);
  await commitAll(box, "everything", cwd);
  assert.deepEqual((await box.json(["merge", "Ann"])).newFiles, ["sources"]);
  assert.equal(await box.git(["log", "--format=%s", "--", "node_modules"]), "");
  assert.equal(await box.git(["log", "-1", "--format=%s"]), "everything");
  assert.equal(box.read("node_modules/dep/index.js"), "dependency\n");
});

Deno.test("a merge that fills the disk leaves the checkout as it was, and can be run again", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  const cwd = folderOf(box, "Ann");
  Deno.removeSync(`${cwd}/src`, { recursive: true });
  for (const name of ["app.txt", "new/a.txt", "src", "z.big"]) box.write(`${cwd}/${name}`, "Ann\n");
  box.write("notes.txt", "the user's\n");
  // The last file can't be written, after git has written the others.
  box.write(".git/info/attributes", "*.big filter=full\n");
  const filter = {
    clean: "cat",
    smudge: "echo No space left on device >&2; exit 1",
    required: "1",
  };
  for (const [key, value] of Object.entries(filter)) {
    await box.git(["config", `filter.full.${key}`, value]);
  }
  assert.match(await box.fails(["merge", "Ann"]), /checkout is unchanged; the disk is full/);
  assert.equal(await box.git(["status", "--porcelain"]), "?? notes.txt");
  await box.git(["config", "filter.full.smudge", "cat"]);
  await box.ok(["merge", "Ann"]);
  assert.deepEqual([box.read("z.big"), box.read("src")], ["Ann\n", "Ann\n"]);
});

Deno.test("a branch of the user's that is in the way of lmctl's names leads to other names", async () => {
  await using box = await repository();
  await box.git(["branch", "lmctl"]);
  await box.git(["branch", "lmctl-2/team/Ann/old"]);
  await box.seed("team.lmctl", ANN);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  assert.equal((await box.json(["merge", "Ann"])).branch, "lmctl-2/team/Ann-2");
});

Deno.test("in a sparse checkout, files outside it are neither lost nor taken as deleted", async () => {
  await using box = await repository();
  box.write("docs/page.txt", "page\n");
  await commitAll(box, "docs");
  await box.git(["sparse-checkout", "set", "src"]);
  await box.seed("team.lmctl", ANN);
  assert.ok(!box.exists(`${folderOf(box, "Ann")}/docs`));
  await box.ok(["chat", "Ann", "!write tools/new.txt added"]);
  assert.match(await box.ok(["diff", "Ann"]), /^\+added$/m);
  box.write("app.txt", "mine\n");
  await commitAll(box, "mine");
  await box.ok(["sync", "Ann"]);
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["tools/new.txt"]);
  await box.ok(["merge", "Ann"]);
  assert.equal(await box.git(["show", "HEAD:tools/new.txt", "HEAD:docs/page.txt"]), "added\npage");
  assert.deepEqual((await box.json(["diff", "Ann"])).files, []);
});

Deno.test("git has no record of a worktree, so pruning while its folder is away costs nothing", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  const folder = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write app.txt unfinished"]);
  Deno.renameSync(folder, `${folder}.away`);
  await box.git(["worktree", "prune"]);
  Deno.renameSync(`${folder}.away`, folder);
  assert.equal(await box.git(["status", "--porcelain"], { cwd: folder }), " M app.txt");
  await box.ok(["merge", "Ann"]);
  assert.equal(box.read("app.txt"), "unfinished\n");
});

Deno.test("a worktree follows its repository to a new folder", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  const [folder, cwd] = [folderOf(box, "Ann"), `${box.root}/moved`];
  Deno.renameSync(box.dir, cwd);
  await box.ok(["merge", "Ann"], { cwd });
  assert.equal(box.read(`${cwd}/new.txt`), "added\n");
  assert.equal(await box.git(["status", "--porcelain"], { cwd: folder }), "");
});

Deno.test("commits are signed if the user's are, and a key that can't be used is named", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  const gpg = `${box.bin}/gpg`;
  await box.git(["config", "commit.gpgSign", "true"]);
  box.writeScript(gpg, "#!/bin/sh\ncat >/dev/null; exit 2\n");
  assert.match(await box.fails(["merge", "Ann"]), /Cannot sign a commit[^]*unlock the key/);
  box.writeScript(
    gpg,
    "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo sig\n",
  );
  await box.ok(["merge", "Ann"]);
  assert.match(await box.git(["cat-file", "commit", "HEAD"]), /^gpgsig sig$/m);
});

Deno.test("a git from before 2.38 is refused at its first use", async () => {
  await using box = await repository();
  const real = Deno.realPathSync(`${box.bin}/git`);
  Deno.removeSync(`${box.bin}/git`);
  const old = 'unset GIT_TRACE2; case "$*" in *--version) echo git version 2.37.1; exit;; esac';
  box.writeScript(`${box.bin}/git`, `#!/bin/sh\n${old}\nexec ${real} "$@"\n`);
  box.write("team.lmctl", ANN);
  assert.match(await box.fails(["seed"]), /need git 2\.38 or newer, but yours is 2\.37\.1/);
});

Deno.test("in a partial clone, a member's commits are brought over with the remote gone", async () => {
  await using box = await repository();
  box.write("app.txt", "second\n");
  await commitAll(box, "second");
  await box.git(["config", "uploadpack.allowFilter", "true"]);
  const origin = `${box.root}/origin`;
  Deno.renameSync(box.dir, origin);
  await box.git(["clone", "-q", "--filter=blob:none", `file://${origin}`, box.dir], {
    cwd: origin,
  });
  Deno.removeSync(origin, { recursive: true });
  await box.seed("team.lmctl", ANN);
  await box.ok(["chat", "Ann", "!write new.txt added"]);
  await commitAll(box, "new", folderOf(box, "Ann"));
  await box.ok(["merge", "Ann"]);
  assert.equal(await box.git(["log", "--format=%s"]), "new\nsecond\nfirst");
});
