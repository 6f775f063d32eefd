import assert from "node:assert/strict";
import { LANDED, teamWith } from "../../../support/scripted_project.ts";
import { commitFile, morningAfter, onBranch } from "./morning.ts";

Deno.test("a rebuild checks the commits of another team on its branch, with that team's check", async () => {
  const files = { "other/team.lmctl": teamWith("sessiondir=..", "test ! -e a.txt -o ! -e b.txt") };
  await using box = await morningAfter("z", { files });
  const other = ["--team", "other/team.lmctl"];
  for (const id of ["c", "a"]) {
    const script = box.script(id, { turns: [`echo ${id} > ${id}.txt`] });
    await box.ok(["task", "add", `Do ${id}\n${script}`, "--id", id, ...other]);
  }
  await box.ok(["task", "run", "--into", LANDED, "--parallel", "1", ...other]);
  assert.equal(await onBranch(box), "z c a");

  await commitFile(box, "b.txt", "b");
  const { code, stderr } = await box.runTasks();
  assert.equal(code, 0, stderr);
  assert.match(stderr, /a of team\.lmctl is queued: it had landed, but then failed its check/);
  assert.equal(await onBranch(box), "z c");
  const { tasks: [c, a] } = await box.json(["task", "list", ...other]);
  assert.deepEqual([c.commit, a.state], [await box.git(["rev-parse", LANDED]), "queued"]);
});

Deno.test("the report advises no merge while another team's task on the branch is being revised", async () => {
  const files = { "other/team.lmctl": teamWith("sessiondir=..") };
  await using box = await morningAfter("z", { files });
  const other = ["--team", "other/team.lmctl"];
  const script = box.script("a", { turns: ["echo a > a.txt"] });
  await box.ok(["task", "add", `Do a\n${script}`, "--id", "a", ...other]);
  await box.ok(["task", "run", "--into", LANDED, ...other]);
  assert.match(await box.ok(["report"]), /git merge/);
  await box.ok(["task", "retry", "a", "Not like that", ...other]);
  assert.doesNotMatch(await box.ok(["report"]), /git merge/);
});
