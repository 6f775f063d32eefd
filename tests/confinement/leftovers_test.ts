/** What holds a place in the user's own checkout must do no harm there. */
import assert from "node:assert/strict";
import { clearPlaces, holdPlaces } from "../../team/programs/sandbox/mod.ts";
import { Repository } from "../support/repository.ts";
import { IS_LINUX } from "./project.ts";

const test = (name: string, fn: () => Promise<void>) => Deno.test({ name, fn, ignore: !IS_LINUX });
const project = () => Repository.with("_MEMBER_ alias=Coder provider=mock\n", { "a.txt": "a\n" });

test("git works beside a held commondir, which is written as libgit2 needs it", async () => {
  await using box = await project();
  using _held = holdPlaces([box.path(".git/commondir")]);
  assert.equal(box.read(".git/commondir"), "./\n");
  await box.git(["commit", "--allow-empty", "-m", "Meanwhile"]);
  await box.git(["worktree", "add", "../linked"]);
  assert.match(await box.git(["-C", "../linked", "log", "-1"]), /Meanwhile/);
});

test("what the user sets in a held config.worktree is kept", async () => {
  await using box = await project();
  await box.git(["config", "extensions.worktreeConfig", "true"]);
  {
    using _held = holdPlaces([box.path(".git/config.worktree")]);
    await box.git(["config", "--worktree", "made.up", "kept"]);
  }
  assert.match(box.read(".git/config.worktree"), /up = kept/);
});

test("a sticky folder that the user shares with a group isn't taken for a placeholder", async () => {
  await using box = await project();
  box.write(".claude/settings.json", "{}");
  Deno.chmodSync(box.path(".claude"), 0o1770);
  clearPlaces([box.path(".claude")]);
  assert.equal(Deno.statSync(box.path(".claude")).mode & 0o7777, 0o1770);
});
