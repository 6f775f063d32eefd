import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { nameFor } from "../../team/programs/sandbox/kept_folders.ts";
import { Repository } from "../support/repository.ts";

Deno.test("prune removes the sandbox's old homes and caches, but not those of a worktree", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock worktree=yes\n");
  await box.ok(["seed"]);
  const worktree = box.read("team.lmctl").match(/sessiondir=(\S+)/)![1];
  const files = [
    `homes/${nameFor(worktree)}/home/of-worktree`,
    `caches/${nameFor(box.dir)}/members/own/npm/of-members`,
    `caches/${nameFor(box.dir)}/gate/own/npm/of-gate`,
    "caches/deleted-1/members/own/go-modules/of-deleted",
    "homes/deleted-1/home/home-of-deleted",
  ].map((name) => box.write(join(box.lmctlHome, "sandbox", name), "x"));
  Deno.chmodSync(dirname(files[3]), 0o555);
  const left = () => files.filter((file) => box.exists(file)).map((file) => basename(file));

  await box.ok(["prune", "--older-than", "1h"]);
  await box.ok(["prune", "--older-than", "0s", "--dry-run"]);
  assert.equal(left().length, files.length);
  await box.ok(["prune", "--older-than", "0s"]);
  assert.deepEqual(left(), ["of-worktree", "of-members"]);
});
