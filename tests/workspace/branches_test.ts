import assert from "node:assert/strict";
import { branchTip, moveBranch } from "../../team/base/git/branches.ts";
import { changesBetween } from "../../team/base/git/changes.ts";
import { matchesGlobs } from "../../team/base/git/match_globs.ts";
import { commitAll, repository } from "./repository.ts";

Deno.test("a branch moves only from where it was, and never while it is checked out", async () => {
  await using box = await repository();
  await box.git(["config", "commit.gpgSign", "false"]);
  const first = await box.git(["rev-parse", "HEAD"]);
  await moveBranch(box.dir, "landed", { from: undefined, to: first });
  await box.git(["switch", "-qc", "task"]);
  await box.git(["mv", "src/keep.txt", "kept.txt"]);
  box.write("src/.gitignore", "*\n");
  box.write("app.txt", "task\nmore\n");
  await commitAll(box, "task");
  const task = (await branchTip(box.dir, "task"))!;
  assert.deepEqual(await changesBetween(box.path("src"), first, task), {
    files: ["app.txt", "src/keep.txt", "kept.txt"],
    count: 2,
    added: 2,
    removed: 1,
  });
  await assert.rejects(moveBranch(box.dir, "task", { from: task, to: first }), /is checked out/);
  await box.git(["switch", "-q", "main"]);

  // A git that was killed leaves this.
  Deno.utimeSync(box.write(".git/refs/heads/landed.lock", ""), 1e9, 1e9);
  await moveBranch(box.dir, "landed", { from: first, to: task });
  await assert.rejects(moveBranch(box.dir, "landed", { from: first, to: first }), /expected/);
  assert.equal(await branchTip(box.dir, "landed"), task);
  assert.equal(await box.git(["status", "--porcelain"]), "");
});

Deno.test("globs cover hidden files and whole folders, and a bare name at any depth", () => {
  const globs = ["tests/golden/**", "docs/api", "*.snap"];
  for (const path of ["tests/golden/.hidden", "docs/api/a/b.md", "src/a.snap"]) {
    assert.ok(matchesGlobs(path, globs), path);
  }
  for (const path of ["tests/golden.ts", "src/docs/api", "a.SNAP"]) {
    assert.ok(!matchesGlobs(path, globs), path);
  }
});
