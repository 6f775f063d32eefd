/** A shallow fetch can cut a clone off from the history that lmctl's work began in. */
import assert from "node:assert/strict";
import { flowArgs, planOf } from "../backlog/flow/plans.ts";
import { Repository } from "../support/repository.ts";

const EXPLAINED = /shallow clone[^]*fetch --unshallow/;

async function shallowClone() {
  const box = await Repository.with(
    "_MEMBER_ alias=Coder provider=mock worktree=yes session=local\n",
  );
  const origin = `${box.root}/origin`;
  await box.commit();
  Deno.renameSync(box.dir, origin);
  await box.git(["clone", "-q", "--depth=1", `file://${origin}`, box.dir], { cwd: box.root });
  const fetchNewest = async () => {
    for (const n of "12") {
      await box.git(["commit", "-q", "--allow-empty", "-m", n], { cwd: origin });
    }
    await box.git(["fetch", "-q", "--depth=1"]);
    await box.git(["reset", "-q", "--hard", "origin/main"]);
  };
  return Object.assign(box, { fetchNewest, deepen: () => box.git(["fetch", "-q", "--unshallow"]) });
}

Deno.test("diff, merge and sync say how to deepen a shallow clone, and work after that", async () => {
  await using box = await shallowClone();
  await box.ok(["seed"]);
  await box.ok(["chat", "Coder", "!write a.txt a"]);
  await box.fetchNewest();
  for (const verb of ["diff", "merge", "sync"]) {
    assert.match(await box.fails([verb, "Coder"]), EXPLAINED, verb);
  }
  await box.ok(["chat", "Coder", "!write b.txt b"]);
  const [{ name }] = [...Deno.readDirSync(`${box.lmctlHome}/worktrees`)]
    .filter(({ name }) => !name.includes("."));
  await box.git(["log", "--all"], { cwd: `${box.lmctlHome}/worktrees/${name}` });
  await box.deepen();
  await box.ok(["merge", "Coder"]);
  assert.deepEqual([box.read("a.txt"), box.read("b.txt")], ["a\n", "b\n"]);
});

Deno.test("a flow with worktrees says how to deepen a shallow clone, and resumes after that", async () => {
  await using box = await shallowClone();
  const plan = planOf(["o1", "a", "!write a.txt a"], ["o2", "b", "!write b.txt b", "o1"]);
  await box.fails([...flowArgs(box, plan), "--worktrees", "--max-turns", "1"]);
  await box.fetchNewest();
  const resume = ["flow", "--resume", "run", "--max-turns", "9"];
  const { stdout, stderr } = await box.run(resume);
  assert.match(stdout + stderr, EXPLAINED);
  await box.deepen();
  await box.ok(resume);
});

Deno.test("a task run says how to deepen a shallow clone, and lands after that", async () => {
  await using box = await shallowClone();
  await box.add("a", "!write a.txt a");
  await box.ok(["task", "run"]);
  await box.fetchNewest();
  await box.add("b", "!write b.txt b");
  assert.match(await box.fails(["task", "run"]), EXPLAINED);
  await box.deepen();
  await box.ok(["task", "run"]);
  assert.deepEqual(await box.states(), { a: "landed", b: "landed" });
});
