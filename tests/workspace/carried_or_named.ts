/**
 * A property: every change in a member's folder that git doesn't ignore is carried or named, by a
 * diff, a sync, a landing and a merge. It is a program, since it needs an LMCTL_HOME of its own.
 */
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { ifExists, LmctlError } from "../../team/error.ts";
import { branchTip, moveBranch } from "../../team/base/git/branches.ts";
import { commitTree } from "../../team/base/git/commit.ts";
import { git, gitOutput } from "../../team/base/git/run_git.ts";
import { diffWorktree } from "../../team/members/worktree/diff.ts";
import { mergeWorktree } from "../../team/members/worktree/merge.ts";
import { syncWorktree } from "../../team/members/worktree/sync.ts";
import { createWorkspace, snapshotWorkspace, type Workspace } from "../../team/workspace/mod.ts";

/** A file's path, and its mode and text. */
type Files = Map<string, string>;

const PATHS = ["a", "d", "d/b", "d/e/c", "n", "n/x y", '-é\t"*', "deps", "x.log", "sub/s"];
const ACTIONS = [
  ...["write", "write", "write", "delete", "executable", "link", "repository"],
  ...["add", "commit", "assume-unchanged", "skip-worktree"],
];
const step = fc.record({ action: fc.constantFrom(...ACTIONS), path: fc.constantFrom(...PATHS) });

const root = Deno.cwd();
const checkout = join(root, "checkout");
const start = await makeRepository();
let runs = 0;
const outcomes = { carried: 0, named: 0 };

await fc.assert(
  fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 7 }), fc.boolean(), checkSteps),
  { seed: Number(Deno.args[0]), numRuns: Number(Deno.args[1]), endOnFailure: true },
);
console.log(JSON.stringify(outcomes));

async function checkSteps(steps: { action: string; path: string }[], sync: boolean) {
  await gitOutput(checkout, ["reset", "-q", "--hard", start]);
  const path = join(root, `worktree-${++runs}`);
  const worktree = await createWorkspace({
    path,
    checkout,
    commit: start,
    branch: `work-${runs}`,
    mirror: true,
  });
  const before = filesIn(path);
  for (const [n, step] of steps.entries()) await act(worktree, step, `text ${n}`);
  const after = filesIn(path);
  const changed = [...new Set([...before.keys(), ...after.keys()])]
    .filter((file) => before.get(file) !== after.get(file) && !/^(x\.log|deps\/)/.test(file));

  const diff = await diffWorktree(worktree);
  const inner = diff.inner.map(({ path }) => path);
  const isNamed = (file: string) =>
    diff.leftOut.includes(file) || inner.some((folder) => `${file}/`.startsWith(`${folder}/`));
  for (const file of changed) {
    assert.ok(diff.files.includes(file) || isNamed(file), `diff: ${file}`);
  }

  write(join(checkout, "theirs"), "theirs");
  await gitOutput(checkout, ["add", "theirs"]);
  await gitOutput(checkout, ["commit", "-qm", "theirs"]);
  const tip = await gitOutput(checkout, ["rev-parse", "HEAD"]);
  const expected = new Map(after).set("theirs", "100644 theirs");
  const assertCarried = (where: string, files: Files) => {
    for (const file of [...changed, "theirs"].filter((file) => !isNamed(file))) {
      assert.equal(files.get(file), expected.get(file), `${where}: ${file}`);
    }
  };
  if (sync) {
    assert.deepEqual(await syncWorktree(worktree, tip), { conflicts: [] });
    assert.deepEqual(filesIn(path), expected);
  }
  const merge = () => mergeWorktree(worktree, { alias: "A", signal: new AbortController().signal });
  if (inner.length > 0) {
    const names = (error: unknown) =>
      error instanceof LmctlError && error.message.includes(inner[0]);
    assert.ok(names((await snapshotWorkspace(worktree)).unlandable));
    await assert.rejects(merge(), names);
    outcomes.named++;
    return;
  }
  if (sync) {
    const { tree } = await snapshotWorkspace(worktree);
    const to = await commitTree(worktree, { tree, parents: [tip], message: "task" });
    await moveBranch(checkout, "landed", { from: await branchTip(checkout, "landed"), to });
    assertCarried("landing", await filesOf("landed"));
  }
  assert.deepEqual((await merge()).conflicts, []);
  assertCarried("merge", filesIn(checkout));
  outcomes.carried++;
}

async function act({ path: top }: Workspace, step: { action: string; path: string }, text: string) {
  const path = join(top, step.path);
  const found = ifExists(() => Deno.lstatSync(path));
  // Nothing is done through a link, which leads to the user's own files.
  const isOwn = (folder: string): boolean =>
    folder === top || (!ifExists(() => Deno.lstatSync(folder).isSymlink) && isOwn(dirname(folder)));
  if (!isOwn(dirname(path))) return;
  switch (step.action) {
    case "write":
      return write(path, text);
    case "delete":
      return void (found && Deno.removeSync(path, { recursive: true }));
    case "executable":
      return void (found?.isFile && Deno.chmodSync(path, 0o755));
    case "link":
      makeRoom(path);
      return Deno.symlinkSync(join(checkout, "d"), path);
    case "repository":
      write(join(path, "inside"), text);
      return void await git(path, ["init", "-q"]);
    case "add":
      return void await git(top, ["add", "-A"]);
    case "commit":
      await git(join(top, step.path.startsWith("sub/") ? "sub" : ""), ["add", "-A"]);
      return void await git(join(top, step.path.startsWith("sub/") ? "sub" : ""), [
        "commit",
        "-qm",
        text,
      ]);
    default:
      await git(top, ["update-index", `--${step.action}`, "--", step.path]);
      return write(path, text);
  }
}

function write(path: string, text: string) {
  makeRoom(path);
  Deno.writeTextFileSync(path, text);
}

function makeRoom(path: string) {
  ifExists(() => Deno.removeSync(path, { recursive: true }));
  if (ifExists(() => Deno.lstatSync(dirname(path)).isDirectory)) return;
  makeRoom(dirname(path));
  Deno.mkdirSync(dirname(path));
}

function filesIn(top: string, folder = "", files: Files = new Map()) {
  for (const { name, isDirectory, isSymlink } of Deno.readDirSync(join(top, folder))) {
    const [file, path] = [join(folder, name), join(top, folder, name)];
    if (name === ".git") continue;
    if (isDirectory) filesIn(top, file, files);
    else if (isSymlink) files.set(file, `120000 ${Deno.readLinkSync(path)}`);
    else {
      const mode = Deno.statSync(path).mode! & 0o100 ? "100755" : "100644";
      files.set(file, `${mode} ${Deno.readTextFileSync(path)}`);
    }
  }
  return files;
}

async function filesOf(commit: string) {
  const folder = join(root, `landed-${runs}`);
  await gitOutput(checkout, ["checkout-index", "-a", `--prefix=${folder}/`], {
    env: await indexOf(commit),
  });
  return filesIn(folder);
}

async function indexOf(commit: string) {
  const env = { GIT_INDEX_FILE: join(root, "index") };
  await gitOutput(checkout, ["read-tree", commit], { env });
  return env;
}

async function makeRepository() {
  for (const file of ["a", "d/b", "d/e/c", "sub/s"]) write(join(checkout, file), `first ${file}`);
  write(join(checkout, ".gitignore"), "*.log\ndeps/\n");
  write(join(checkout, ".gitmodules"), '[submodule "sub"]\npath = sub\nurl = ../sub\n');
  for (const folder of [join(checkout, "sub"), checkout]) {
    for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "first"]]) {
      await gitOutput(folder, args);
    }
  }
  return await gitOutput(checkout, ["rev-parse", "HEAD"]);
}
