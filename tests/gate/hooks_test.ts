import assert from "node:assert/strict";
import { join } from "node:path";
import { Driver } from "./driver.ts";

const NO_TODO = "#!/bin/sh\nif git diff --cached -- '*.txt' | grep TODO; then exit 1; fi\n";
const PASS = "#!/bin/sh\nexit 0\n";
const FORMAT = "sed -i 's/ugly/tidy/' *.txt";

async function withHook(name: string, script: string, files = {}) {
  const box = await Driver.with({ "a.txt": "a\n", "old.txt": "ugly\n", ...files });
  box.writeScript(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
  return box;
}

/** Asserts that the hooks refuse a TODO despite each of some other changes, and pass those alone. */
async function assertJudgedByBase(box: Driver, pool, changes: object[]) {
  for (const change of [{}, ...changes]) {
    const { failure } = await pool.hooks(await box.candidate({ ...change, "a.txt": "TODO\n" }));
    assert.match(failure?.output ?? "", /TODO/, JSON.stringify(change));
    const good = await box.candidate({ ...change, "a.txt": "done\n" });
    const tree = await box.git(["rev-parse", `${good.commit}^{tree}`]);
    assert.deepEqual(await pool.hooks(good), { tree, message: "Do it" });
  }
}

Deno.test("with no hook there is no checkout, and a candidate can't add one", async () => {
  await using box = await Driver.with({ ".githooks/README": "" });
  const change = await box.candidate({ ".githooks/pre-commit": "#!/bin/sh\nexit 1\n" });
  const tree = await box.git(["rev-parse", `${change.commit}^{tree}`]);
  assert.deepEqual(await box.pool().hooks(change), { tree, message: "Do it" });
  await box.git(["config", "core.hooksPath", ".githooks"]);
  assert.deepEqual(await box.pool().hooks(change), { tree, message: "Do it" });
  assert.deepEqual(box.checkouts(), []);
});

Deno.test("a hook runs as under git commit: at the top, on the base, with the change staged", async () => {
  await using box = await withHook(
    "pre-commit",
    `git rev-parse HEAD; git status -s; git config my.setting; cat "$(dirname "$0")/../../a.txt"
    echo $GIT_INDEX_FILE $GIT_EDITOR $GIT_AUTHOR_NAME; git branch --show-current; exit 1`,
  );
  await box.git(["config", "my.setting", "local"]);
  const change = await box.candidate({ "a.txt": "new\n", "old.txt": null, "sub/b.txt": "b\n" });
  const { failure } = await box.pool({ folder: "sub" }).hooks(change);
  const status = "M  a.txt\nD  old.txt\nA  sub/b.txt";
  assert.equal(
    failure.output,
    `${change.base}\n${status}\nlocal\nnew\n.git/index : test\nlmctl-check`,
  );
  assert.deepEqual([failure.hook, box.read(failure.log)], ["pre-commit", `${failure.output}\n`]);
});

Deno.test("commit-msg judges the message, and may edit it", async () => {
  await using box = await withHook(
    "commit-msg",
    `grep -q ^fix: "$1" && printf '\\nId: 1\\n' >> "$1"`,
  );
  const [pool, change] = [box.pool(), await box.candidate({ "a.txt": "b" })];
  assert.equal((await pool.hooks(change)).failure.hook, "commit-msg");
  assert.equal((await pool.hooks(change, "fix: $(it)")).message, "fix: $(it)\n\nId: 1");
  assert.equal(await pool.call("tryHooks", { commit: "HEAD" }), undefined);
});

Deno.test("a hook that can't run on the base is found by trying it", async () => {
  for (const hook of ["pre-commit", "commit-msg"]) {
    await using box = await withHook(hook, "no-such-linter");
    const failure = await box.pool().call("tryHooks", { commit: "HEAD" });
    assert.deepEqual([failure.hook, failure.exitCode], [hook, 127]);
  }
});

Deno.test("a global hooks folder is used, and no set-up can install into it", async () => {
  await using box = await Driver.with();
  const hook = join(box.home, "hooks/pre-commit");
  box.writeScript(hook, NO_TODO);
  await box.git(["config", "--global", "core.hooksPath", "~/hooks"]);
  const setup = 'echo > "$(git rev-parse --git-path hooks)/pre-commit"';
  await assertJudgedByBase(box, box.pool({ setup }), []);
  assert.equal(box.read(hook), NO_TODO);
});

Deno.test("a candidate that changes a tracked hook, or what it runs, is judged by the base's", async () => {
  await using box = await Driver.with({
    ".githooks/pre-commit": "#!/bin/sh\nsh scripts/lint.sh\n",
    "scripts/lint.sh": NO_TODO,
    "build.sh": "",
  });
  await box.git(["config", "core.hooksPath", ".githooks"]);
  await assertJudgedByBase(box, box.pool({ setup: "sh build.sh" }), [
    { ".githooks/pre-commit": PASS },
    { ".githooks": null },
    { ".githooks/commit-msg": "#!/bin/sh\nexit 1\n" },
    { "scripts/lint.sh": PASS },
    { "build.sh": "echo > .githooks/pre-commit; git config core.hooksPath /dev/null" },
  ]);
});

Deno.test("a hook that links to a tracked script runs the base's", async () => {
  await using box = await Driver.with({ "tools/guard": NO_TODO });
  Deno.symlinkSync("../../tools/guard", box.path(".git/hooks/pre-commit"));
  await assertJudgedByBase(box, box.pool(), [{ "tools/guard": PASS }, { "tools": null }]);
});

Deno.test("the settings of a hook's runner are the base's", async () => {
  const manifest = (lint) => JSON.stringify({ scripts: { lint } });
  await using box = await withHook(
    "pre-commit",
    `: npm run lint
    grep -L strict package.json .pre-commit-config.yaml lefthook.yml | grep -q . && exit 0
    ${NO_TODO}`,
    {
      ".pre-commit-config.yaml": "strict",
      "lefthook.yml": "strict",
      "package.json": manifest("strict"),
    },
  );
  await assertJudgedByBase(box, box.pool(), [
    { ".pre-commit-config.yaml": "", "lefthook.yml": "" },
    { "package.json": manifest("true") },
  ]);
});

Deno.test("the hooks that the base's set-up installs judge too", async () => {
  await using box = await Driver.with({
    ".githooks/pre-commit": NO_TODO,
    "install.sh": "git config core.hooksPath .githooks",
  });
  await assertJudgedByBase(box, box.pool({ setup: "sh install.sh" }), [{ "install.sh": "" }]);
  assert.doesNotMatch(box.read(".git/config"), /hooksPath/i);
});

Deno.test("a base whose set-up fails lets no work past the hooks that it would install", async () => {
  await using box = await Driver.with({
    ".githooks/pre-commit": NO_TODO,
    "install.sh": `echo >>~/tries; [ $(grep -c "" ~/tries) -gt 3 ] || { echo no registry; exit 1; }
      git config core.hooksPath .githooks`,
  });
  const pool = box.pool({ setup: "sh install.sh" });
  const change = await box.candidate({ "a.txt": "TODO\n" });
  await assert.rejects(pool.hooks(change), /Cannot tell which hooks[^]*no registry/);
  assert.partialDeepStrictEqual((await pool.hooks(change)).failure, { hook: "pre-commit" });
});

Deno.test("what a hook reformats is the result, and nothing else that it leaves", async () => {
  const scripts = [
    `${FORMAT}; git add a.txt .env -f; touch stray`,
    FORMAT,
    `grep -q ugly a.txt || exit 0; ${FORMAT}; exit 1`,
  ];
  for (const script of scripts) {
    await using box = await withHook("pre-commit", script, { ".gitignore": ".env" });
    box.write(".env", "A=1");
    const change = await box.candidate({ "a.txt": "ugly\n", "lefthook.yml": "new" });
    const pool = box.pool({ copy: [".env"] });
    const { tree, failure } = await pool.hooks(change);
    assert.equal(failure, undefined);
    assert.equal(await box.git(["diff", "--name-only", change.commit, tree]), "a.txt");
    assert.equal(await box.git(["show", `${tree}:a.txt`]), "tidy");
    assert.equal(await pool.ok("git status -s; cat a.txt old.txt", change.commit), "ugly\nugly");
  }
});

Deno.test("a hook that changes files and still complains, or deletes one, refuses", async () => {
  for (const script of [`${FORMAT}; exit 1`, "test -e a.txt || exit 0; git rm -qf a.txt; exit 1"]) {
    await using box = await withHook("pre-commit", script);
    const change = await box.candidate({ "a.txt": "ugly\n" });
    const { tree, failure } = await box.pool().hooks(change);
    assert.equal(failure.exitCode, 1);
    assert.equal(await box.git(["diff", change.commit, tree]), "");
  }
});
