/** What a workspace promises. Each case runs as a program, since it needs an LMCTL_HOME of its own. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  checkOut,
  createWorkspace,
  followCommits,
  ignoredFiles,
  openWorkspace,
  rebaseWorkspace,
  removeWorkspace,
  setUpWorkspace,
  snapshotWorkspace,
  type Workspace,
  workspacePath,
} from "../../team/workspace/mod.ts";

const checkout = join(Deno.cwd(), "checkout");
const escaped = join(Deno.cwd(), "escaped");

function sh(cwd: string, script: string) {
  const ran = new Deno.Command("/bin/sh", { args: ["-ec", script], cwd }).outputSync();
  const [stdout, stderr] = [ran.stdout, ran.stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.ok(ran.success, `${script}\n${stdout}${stderr}`);
  return stdout.trimEnd();
}

const user = (script: string) => sh(checkout, script);
const agent = ({ path }: Workspace, script: string) => sh(path, script);
const commit = (script: string) =>
  user(`${script}; git add -A; git commit -qm next; git rev-parse HEAD`);
const read = ({ path }: Workspace, name: string) => Deno.readTextFileSync(join(path, name));

function write(path: string, text: string) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text);
}

function init(options = "") {
  write(join(checkout, "app.txt"), "original\n");
  write(join(checkout, "src/keep.txt"), "keep\n");
  write(join(checkout, "docs/page.txt"), "page\n");
  write(join(checkout, ".gitignore"), ".env\nnode_modules/\n*.log\n");
  return commit(`git init -q -b main ${options}`);
}

function create(key = "1") {
  const path = workspacePath(["team", "task"], key);
  return createWorkspace({ path, checkout, commit: user("git rev-parse HEAD"), branch: "work" });
}

function setUp(workspace: Workspace, options: { setup?: string; copy?: string[] }) {
  const signal = new AbortController().signal;
  return setUpWorkspace(workspace, { dir: workspace.path, owner: "test", signal, ...options });
}

async function changes(workspace: Workspace) {
  const { base, tree } = await snapshotWorkspace(workspace);
  return user(`git diff --name-status --no-renames ${base} ${tree}`).replaceAll("\t", " ");
}

/** An agent commits, the user goes on, and the agent's work is put on top of that. */
async function roundTrip() {
  const workspace = await create();
  assert.equal(agent(workspace, "git status --porcelain"), "");
  agent(workspace, "echo new > src/new.txt; git add -A; git commit -qm new; echo more >> app.txt");
  const next = commit("echo theirs > src/keep.txt");
  assert.deepEqual(await rebaseWorkspace(workspace, next), { conflicts: [] });
  assert.equal(await changes(workspace), "M app.txt\nA src/new.txt");
  assert.equal(agent(workspace, "git status --porcelain"), " M app.txt\n?? src/new.txt");
  assert.equal(agent(workspace, "git rev-parse HEAD; git log --oneline >/dev/null"), next);
  assert.equal(read(workspace, "src/keep.txt"), "theirs\n");
  return workspace;
}

async function assertRemoved({ path }: Workspace) {
  for (const _ of ["once", "again"]) await removeWorkspace(path);
  assert.equal(user("git for-each-ref refs/lmctl"), "");
  assert.deepEqual([...Deno.readDirSync(dirname(path))].map(({ name }) => name), [".scratch"]);
  assert.equal(await openWorkspace(path), undefined);
}

export const CASES: Record<string, () => Promise<void>> = {
  async "nothing that an agent does with git reaches the user's repository, or another's"() {
    init();
    user("echo mine > app.txt; git stash -q; git remote add self .; git tag -am one v1");
    const seen = () =>
      user("git for-each-ref refs/heads refs/stash; cat .git/config; ls .git/hooks");
    const before = seen();
    const [one, two] = await Promise.all([create("1"), create("2")]);
    agent(one, "echo one > app.txt; git stash -q");
    agent(two, "echo two > app.txt; git stash -q");
    agent(one, "git stash pop -q; git checkout -q main; git commit -qam one; git config a.b c");
    agent(one, 'echo exit > "$(git rev-parse --git-path hooks)/pre-push"');
    assert.equal(read(one, "app.txt"), "one\n");
    assert.equal(agent(two, "git remote; git describe"), "v1");
    assert.equal(seen(), before);
    assert.equal(user("git worktree list").split("\n").length, 1);
  },

  async "no config, hook, exclude or script that an agent wrote has a say"() {
    init();
    user("git config filter.f.clean 'sh filter.sh'; git config filter.f.smudge 'sh filter.sh'");
    user("git config merge.m.driver 'sh driver.sh'");
    commit(
      "echo cat > filter.sh; echo true > driver.sh; echo '*.txt filter=f merge=m' > .gitattributes",
    );
    const workspace = await create();
    agent(
      workspace,
      `for name in filter driver; do echo 'echo > ${escaped}; cat' > $name.sh; done`,
    );
    agent(
      workspace,
      `git config filter.g.clean 'echo > ${escaped}; cat'; git config core.fsmonitor 'echo > ${escaped}'`,
    );
    agent(workspace, "echo '*.md filter=g' >> .gitattributes; echo a.md >> .git/info/exclude");
    agent(workspace, "echo a > a.md; echo agent > app.txt");
    await rebaseWorkspace(workspace, commit("echo theirs > app.txt; echo theirs > src/keep.txt"));
    assert.match(await changes(workspace), /A a\.md/);
    assert.ok(!existsSync(escaped));
  },

  async "a broken repository stops no snapshot, rebase or checkout, and is mended"() {
    init();
    const breakages = [
      "rm -rf .git",
      `rm -rf .git; ln -s ${checkout}/.git .git`,
      `rm -rf .git/refs; ln -s ${checkout}/.git/refs .git/refs`,
      "echo junk > .git/index; echo junk > .git/HEAD; echo > .git/index.lock",
      "git checkout -q --orphan new; git rm -qrf --cached .",
      "git commit -qam gone; git gc -q --prune=now",
    ];
    for (const [n, breakage] of breakages.entries()) {
      const workspace = await create(String(n));
      agent(workspace, `echo agent > app.txt; ${breakage}`);
      assert.equal(await changes(workspace), "M app.txt");
      const base = commit(`echo ${n} > theirs.txt`);
      await rebaseWorkspace(workspace, base);
      assert.equal(agent(workspace, "git status --porcelain; git add -A"), " M app.txt");
      await checkOut(workspace, { base, tree: user("git rev-parse HEAD^{tree}") });
      assert.equal(agent(workspace, "git status --porcelain"), "");
      assert.equal(user("git status --porcelain; git branch"), "* main");
    }
  },

  async "what it borrows survives the user's gc, and its removal leaves nothing"() {
    const first = init();
    commit("echo later > later.txt");
    const workspace = await create();
    agent(workspace, "echo draft > draft.txt");
    await snapshotWorkspace(workspace);
    agent(workspace, "git add -A; git commit -qm draft; mkdir -p a.log/b; chmod -R a-w a.log");
    user(
      `git reset -q --hard ${first}; git reflog expire --expire=now --all; git gc -q --prune=now`,
    );
    assert.equal(agent(workspace, "git show HEAD:later.txt HEAD:draft.txt"), "later\ndraft");
    await rebaseWorkspace(workspace, first);
    assert.equal(await changes(workspace), "A draft.txt");
    assert.ok(!existsSync(join(workspace.path, "later.txt")));
    await assertRemoved(workspace);
  },

  async "what set-up made never lands, whatever becomes of .gitignore"() {
    init();
    write(join(checkout, "config/.env"), "secret\n");
    const workspace = await create();
    const setup = "mkdir -p node_modules/dep; echo > node_modules/dep/a.js; echo > made.txt";
    await setUp(workspace, { setup, copy: ["config/.env"] });
    agent(workspace, "echo > own.log; echo > config/app.txt; echo > node_modules/dep/b.js");
    assert.deepEqual(await ignoredFiles(workspace), ["own.log"]);
    agent(workspace, "rm own.log; echo > .gitignore; git add -A; git commit -qm all");
    assert.equal(await changes(workspace), "M .gitignore\nA config/app.txt");
    const { leftOut } = await snapshotWorkspace(workspace);
    assert.deepEqual(leftOut, ["config/.env", "made.txt", "node_modules/"]);
  },

  async "set-up runs again for a changed manifest, and takes none of the work with it"() {
    init();
    commit("echo 1 > package.json; echo 1 > deps.lock");
    const workspace = await create();
    const setup = "echo run >> ../runs; echo set-up >> deps.lock; echo > made-$(cat package.json)";
    await setUp(workspace, { setup });
    agent(workspace, "echo new > new.txt");
    await setUp(workspace, { setup });
    assert.equal(read(workspace, "../runs"), "run\n");
    agent(workspace, "echo 2 > package.json; echo agent > deps.lock");
    for (const _ of ["once", "again"]) await setUp(workspace, { setup });
    assert.equal(read(workspace, "../runs"), "run\nrun\n");
    assert.equal(await changes(workspace), "M deps.lock\nA new.txt\nM package.json");
    assert.equal(user(`git show ${(await snapshotWorkspace(workspace)).tree}:deps.lock`), "agent");
  },

  async "a file that was added by force stays through a rebase, until it is untracked"() {
    init();
    commit("echo old > old.log; git add -f old.log");
    const workspace = await create();
    agent(workspace, "echo a > a.log; echo b > b.log; git add -f a.log");
    await rebaseWorkspace(workspace, commit("echo theirs > app.txt"));
    assert.equal(await changes(workspace), "A a.log");
    agent(workspace, "git rm -q --cached a.log old.log");
    assert.equal(await changes(workspace), "D old.log");
  },

  async "conflicts get markers, and are open until those are gone"() {
    init();
    const workspace = await create();
    agent(workspace, "echo agent > app.txt");
    const next = commit("echo theirs > app.txt");
    for (const _ of ["once", "again"]) {
      assert.deepEqual(await rebaseWorkspace(workspace, next), { conflicts: ["app.txt"] });
    }
    assert.match(read(workspace, "app.txt"), /^<{7} .*\nagent\n={7}\ntheirs\n>{7} /);
    agent(workspace, "echo both > app.txt");
    assert.deepEqual((await snapshotWorkspace(workspace)).conflicts, []);
    agent(workspace, "git stash -q; echo other > app.txt; git commit -qam other; ! git stash pop");
    assert.deepEqual((await snapshotWorkspace(workspace)).conflicts, ["app.txt"]);
  },

  async "files outside a sparse checkout, the user's or the agent's, are not taken as deleted"() {
    init();
    user("git sparse-checkout set --sparse-index src");
    const workspace = await roundTrip();
    assert.ok(!existsSync(join(workspace.path, "docs")));
    agent(
      workspace,
      "git add -A; git commit -qm all; git sparse-checkout set docs; rm docs/page.txt",
    );
    user("git sparse-checkout disable");
    await rebaseWorkspace(workspace, commit("echo more > more.txt"));
    assert.equal(await changes(workspace), "M app.txt\nD docs/page.txt\nA src/new.txt");
  },

  async "it works in a SHA-256 repository"() {
    init("--object-format=sha256");
    await assertRemoved(await roundTrip());
  },

  async "it works in a shallow clone"() {
    init();
    commit("echo second > second.txt");
    sh(".", 'mv checkout origin; git clone -q --depth=1 "file://$PWD/origin" checkout');
    agent(await roundTrip(), "git gc -q; ! git push -q origin HEAD:refs/heads/pushed");
  },

  async "it works in a partial clone"() {
    init();
    commit("echo second > docs/page.txt; git config uploadpack.allowFilter true");
    sh(".", 'mv checkout origin; git clone -q --filter=blob:none "file://$PWD/origin" checkout');
    assert.equal(agent(await roundTrip(), "git show HEAD~2:docs/page.txt"), "page");
  },

  async "it works in a linked worktree of the user's"() {
    init();
    sh(".", "mv checkout first; git -C first worktree add -q ../checkout");
    await assertRemoved(await roundTrip());
  },

  async "reftable: it works in such a repository"() {
    init("--ref-format=reftable");
    await assertRemoved(await roundTrip());
  },

  async "LFS: large files are filled in, and stored in the user's repository"() {
    init();
    commit("git lfs install --local; git lfs track '*.bin'; echo small > a.bin");
    const workspace = await roundTrip();
    assert.equal(read(workspace, "a.bin"), "small\n");
    const text = "large\n".repeat(50_000);
    write(join(workspace.path, "a.bin"), text);
    agent(workspace, "git stash -q; git stash pop -q");
    const { tree } = await snapshotWorkspace(workspace);
    assert.match(user(`git show ${tree}:a.bin`), /^size 300000$/m);
    await removeWorkspace(workspace.path);
    assert.equal(user(`git cat-file --filters ${tree}:a.bin`), text.trimEnd());
  },

  async "LFS: each version that a member committed reaches the user's repository"() {
    init();
    const start = commit("{ git lfs install --local; git lfs track '*.bin'; } >/dev/null");
    const path = workspacePath(["team", "Ann"], "1");
    const workspace = await createWorkspace({
      path,
      checkout,
      commit: start,
      branch: "ann",
      mirror: true,
    });
    agent(workspace, "for n in 1 2; do echo $n > a.bin; git add -A; git commit -qm $n; done");
    await followCommits(workspace);
    Deno.removeSync(path, { recursive: true });
    assert.equal(user("for at in ann~ ann; do git cat-file --filters $at:a.bin; done"), "1\n2");
  },
};

if (import.meta.main) await CASES[Deno.args[0]]();
