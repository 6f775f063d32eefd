import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { byShell, StandIn } from "../support/stand_in.ts";
import { commitAll, folderOf, repository } from "./repository.ts";

/** It passes with either file, but not with both. */
const CHECK = "echo > report.txt; if test -f a.txt -a -f b.txt; then echo both; exit 3; fi";
const ANN = `_MEMBER_ alias=Ann provider=mock worktree=yes check="${CHECK}"`;

Deno.test("merge checks the merged result before the checkout changes", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", `${ANN}\n`);
  box.write(`${folderOf(box, "Ann")}/a.txt`, "a\n");
  box.write("b.txt", "b\n");
  await commitAll(box, "b");
  const failed = await box.json(["merge", "Ann"]);
  assert.deepEqual([failed.errorKind, failed.check], [
    "check_failed",
    { command: CHECK, exitCode: 3, output: "both" },
  ]);
  await box.fails(["merge", "Ann", "--check", "exit 1"]);
  await box.fails(["merge", "Ann", "--check", "true", "--no-check"], { code: 2 });
  assert.ok(!box.exists("a.txt"));

  const merged = await box.json(["merge", "Ann", "--check", "test -f b.txt"]);
  assert.deepEqual([merged.newFiles, merged.check.exitCode], [["a.txt"], 0]);
  box.write(`${folderOf(box, "Ann")}/c.txt`, "c\n");
  assert.deepEqual((await box.json(["merge", "Ann", "--no-check"])).newFiles, ["c.txt"]);
});

Deno.test("a commit that comes during the check is merged and checked too", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", `${ANN}\n`);
  box.write(`${folderOf(box, "Ann")}/a.txt`, "a\n");
  box.write("b.txt", "b\n");
  const commit = `(cd ${box.dir} && git add b.txt && git commit -qm b)`;
  const error = await box.fails(["merge", "Ann", "--check", `${commit}; ${CHECK}`]);
  assert.match(error, /both/);
  assert.ok(!box.exists("a.txt"));
});

Deno.test("a member can look at any work, but can neither drop a check nor run a command", async () => {
  await using box = await repository();
  new StandIn(box);
  const callers = "_MEMBER_ alias=Editor provider=claude\n" +
    "_MEMBER_ alias=Reader provider=claude access=read\n";
  await box.seed("team.lmctl", `${ANN} protect="src/**"\n${callers}`);
  const folder = folderOf(box, "Ann");
  box.write(`${folder}/src/keep.txt`, "changed\n");
  const said = (alias: string, ...args: string[]) => box.ok(["chat", alias, byShell(...args)]);
  assert.match(await said("Reader", "diff", "Ann"), /\+changed/);
  assert.match(await said("Reader", "sync", "Ann"), /which you may not/);
  assert.match(await said("Editor", "merge", "Ann"), /protected.*src\/keep\.txt/);
  assert.match(await said("Editor", "merge", "Ann", "--no-check"), /Only the operator/);
  await said("Editor", "merge", "Ann", "--check", `echo > ${box.path("ran")}`);
  assert.ok(!box.exists("ran"));
  box.edit("team.lmctl", / check=.* protect="[^"]*"/, "");
  await said("Editor", "merge", "Ann");
  assert.equal(box.read("src/keep.txt"), "keep\n");
  await box.ok(["merge", "Ann", "--no-check"]);
  assert.equal(box.read("src/keep.txt"), "changed\n");
});

Deno.test("a merge's check ends at its time limit, or at a stop, and nothing is merged", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", `${ANN} check_timeout=1s\n`);
  box.write(`${folderOf(box, "Ann")}/a.txt`, "a\n");
  const check = ["--check", `trap 'exit 0' TERM; echo > ${box.root}/began; sleep 1000 & wait`];
  assert.match(await box.fails(["merge", "Ann", ...check]), /didn't end within 1s/);

  box.edit("team.lmctl", " check_timeout=1s", "");
  box.write(`${box.root}/began`, "");
  const merging = box.start(["merge", "Ann", ...check]);
  await until("the check runs", () => box.read(`${box.root}/began`));
  assert.match(await box.ok(["stop", "Ann"]), /Stopped/);
  assert.match((await merging.done).stderr, /Interrupted by `lmctl stop`/);
  assert.ok(!box.exists("a.txt"));
});
