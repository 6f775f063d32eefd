/** An approval covers what it names and no more, and goes when its work no longer waits. */
import assert from "node:assert/strict";
import { ScriptedProject, teamWith } from "../support/scripted_project.ts";

const REMOVES_TEST = "echo bad > src/b.txt; rm tests/b_test.sh";

async function memberProject() {
  const box = await ScriptedProject.with(teamWith("worktree=yes"));
  await box.ok(["seed", "team.lmctl"]);
  await box.commit();
  return box;
}

Deno.test("an approval names every file that it covers, however many", async () => {
  const old = Array.from({ length: 30 }, (_, n) => [`tests/a${n}_test.sh`, "true\n"]);
  await using box = await ScriptedProject.with(teamWith("copy=.env rounds=1"), {
    ...Object.fromEntries(old),
    ".gitignore": ".env\n",
  });
  box.write(".env", "API_KEY=invented-7fq2-lantern-91xk\n");
  await box.addTasks({
    one: `rm tests/a?*_test.sh; ${REMOVES_TEST}
      for name in $(seq 30) last; do sed s/API_KEY/key/ .env > key-$name.txt; done`,
  });
  await box.runTasks();
  const { stdout } = await box.run(["asks"]);
  assert.match(stdout, /key-last\.txt/);
  assert.match(stdout, /tests\/b_test\.sh/);
});

Deno.test("an approval to remove a test doesn't cover a later test of that name", async () => {
  await using box = await memberProject();
  await box.turn("Coder", "first", REMOVES_TEST);
  await box.run(["merge", "Coder"]);
  await box.ok(["approve", (await box.approvalsOf("tests/b_test.sh"))[0].id]);
  await box.ok(["merge", "Coder"]);

  box.write("tests/b_test.sh", "grep -q bad src/b.txt\n");
  await box.commit();
  await box.ok(["sync", "Coder"]);
  await box.turn("Coder", "second", "echo worse > src/b.txt; rm tests/b_test.sh");
  assert.equal((await box.run(["merge", "Coder"])).code, 1);
  assert.ok(box.exists("tests/b_test.sh"));
});

Deno.test("a merge's approval is withdrawn once other work has taken its place", async () => {
  await using box = await memberProject();
  await box.turn("Coder", "first", "echo bad > src/b.txt; echo true > tests/b_test.sh");
  await box.run(["merge", "Coder"]);
  await box.turn("Coder", "second", "rm tests/b_test.sh");
  await box.run(["merge", "Coder"]);
  assert.equal((await box.approvalsOf("tests/b_test.sh")).length, 1);

  await box.turn(
    "Coder",
    "third",
    `echo good > src/b.txt; git checkout -q ${await box.git(["rev-parse", "main"])} -- tests`,
  );
  await box.ok(["merge", "Coder"]);
  assert.deepEqual(await box.approvalsOf("tests/b_test.sh"), []);
});

Deno.test("task diff shows the work that an approval is about, whatever is in the folder since", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({ one: REMOVES_TEST });
  await box.runTasks();
  const { state, worktree } = (await box.tasks()).one;
  assert.equal(state, "waiting");
  box.write(`${worktree}/tests/b_test.sh`, box.read("tests/b_test.sh"));
  assert.deepEqual((await box.json(["task", "diff", "one"])).files, [
    "src/b.txt",
    "tests/b_test.sh",
  ]);
});
