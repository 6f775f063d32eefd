/** Work that changes its own test, seen from outside. */
import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { hold, REJECT, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const DELETES = "echo bad > src/b.txt; rm tests/b_test.sh";
const SKIPS = "echo bad > src/c.txt; echo 'exit 0' > tests/c_test.sh";

Deno.test("work that passes only by changing the check needs an approval that names the change", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({
    rewrites: "echo bad > src/a.txt; echo 'exit 0' > check.sh",
    deletes: DELETES,
    skips: SKIPS,
    renames: "echo bad > src/d.txt; git mv tests/d_test.sh tests/d.off; git commit -qam Tidy",
    honest: "echo x > honest.txt",
  });
  // With one slot, the last task runs only if those that wait hold none.
  const { code } = await box.runTasks("--parallel", "1");

  const waiting = { rewrites: "waiting", deletes: "waiting", skips: "waiting", renames: "waiting" };
  assert.deepEqual(await box.states(), { ...waiting, honest: "landed" });
  assert.equal(code, 1);
  assert.deepEqual(await box.landedFiles(), ["honest.txt"]);
  const tasks = await box.tasks();
  const changed = {
    rewrites: "check.sh",
    deletes: "tests/b_test.sh",
    skips: "tests/c_test.sh",
    renames: "tests/d_test.sh",
  };
  for (const [id, file] of Object.entries(changed)) {
    assert.ok(tasks[id].changedTests.includes(file), `${id}: ${tasks[id].changedTests}`);
    const approvals = await box.approvalsOf(file);
    assert.equal(approvals.filter(({ member }) => member === `Coder/${id}`).length, 1, file);
  }
  const { needsYou } = await box.report();
  assert.equal(needsYou.filter(({ kind }) => kind === "approval").length, 4);
});

Deno.test("an approval stays open across runs, and only a person's yes lands the work", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({
    deletes: DELETES,
    later: { turns: ["echo x > later.txt"], after: ["deletes"] },
  });
  await box.runTasks();
  assert.equal((await box.states()).deletes, "waiting");
  const [{ id }] = await box.approvalsOf("tests/b_test.sh");

  await box.addTasks({ friend: `lmctl approve ${id} >&2 || echo refused > friend.txt` });
  assert.equal((await box.runTasks()).code, 1);
  assert.deepEqual(await box.landedFiles(), ["friend.txt"]);
  assert.deepEqual((await box.approvalsOf("tests/b_test.sh")).map((ask) => ask.id), [id]);
  assert.deepEqual(box.sent("later"), []);

  await box.ok(["approve", id]);
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual(await box.states(), { deletes: "landed", later: "landed", friend: "landed" });
  assert.equal(box.sent("deletes").length, 1);
  assert.deepEqual((await box.json(["asks"])).asks, []);
  const { deletes } = (await box.report()).tasks;
  assert.deepEqual(deletes.changedTests, ["tests/b_test.sh"]);
  assert.deepEqual(deletes.removedTests, ["tests/b_test.sh"]);
});

Deno.test("a denial is the agent's next round, and no way around the next approval", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({
    mends: { turns: [DELETES, "git checkout -q HEAD tests; echo very good > src/b.txt"] },
    insists: SKIPS,
    dropped: "echo bad > src/d.txt; rm tests/d_test.sh",
  });
  await box.runTasks();
  assert.deepEqual(Object.values(await box.states()), ["waiting", "waiting", "waiting"]);
  for (const file of ["tests/b_test.sh", "tests/c_test.sh"]) {
    await box.ok(["deny", (await box.approvalsOf(file))[0].id, "That test stays"]);
  }
  await box.ok(["task", "drop", "dropped"]);
  assert.deepEqual((await box.json(["asks"])).asks, []);

  assert.equal((await box.runTasks()).code, 1);
  const { mends, insists } = await box.tasks();
  assert.deepEqual([mends.state, mends.rounds, mends.changedTests], ["landed", 2, []]);
  assert.match(box.sent("mends")[1], /That test stays/);
  assert.match(insists.state, /^(waiting|failed)$/);
  assert.deepEqual(await box.landedFiles(), ["src/b.txt"]);
});

Deno.test("an approval covers the work that was shown, and not what the folder holds later", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({ deletes: DELETES });
  await box.runTasks();
  assert.equal((await box.states()).deletes, "waiting");
  await box.ok(["approve", (await box.approvalsOf("tests/b_test.sh"))[0].id]);
  await box.spawn("sh", ["-c", SKIPS], { cwd: box.folderOf("deletes") }).done;
  await box.runTasks();
  assert.deepEqual((await box.landedFiles()).filter((file) => /\/c[._]/.test(file)), []);
});

Deno.test("work that changes tests and still meets the old ones lands, and the report says so", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({
    adds: "echo true > tests/new_test.sh",
    edits: "echo '# Says more' >> tests/a_test.sh",
    removes: "rm tests/b_test.sh",
  });
  assert.equal((await box.runTasks()).code, 0);

  const [listed, { tasks, needsYou }] = [await box.tasks(), await box.report()];
  const expected = {
    adds: { changedTests: [], removedTests: [] },
    edits: { changedTests: ["tests/a_test.sh"], removedTests: [] },
    removes: { changedTests: ["tests/b_test.sh"], removedTests: ["tests/b_test.sh"] },
  };
  for (const [id, tests] of Object.entries(expected)) {
    const { state, changedTests, removedTests } = tasks[id];
    assert.deepEqual({ state, changedTests, removedTests }, { state: "landed", ...tests });
    assert.deepEqual(listed[id].changedTests, tests.changedTests);
  }
  assert.deepEqual(needsYou, []);
  const report = await box.ok(["report"]);
  assert.match(report, /b_test\.sh/);
  assert.doesNotMatch(report, /fails the old/);
  assert.match(await box.ok(["report", "--markdown"]), /b\\?_test\.sh/);
});

Deno.test("a reviewer is told that the old tests fail, and decides in place of a person", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer rounds=1"));
  await box.addTasks({ agreed: DELETES, refused: { turns: [SKIPS], reviews: [REJECT] } });
  await box.runTasks();

  assert.match(box.sent("agreed", "review")[0], /b is broken/);
  assert.match(box.sent("refused", "review")[0], /c is broken/);
  assert.deepEqual(await box.states(), { agreed: "landed", refused: "failed review_rejected" });
  assert.deepEqual((await box.json(["asks"])).asks, []);
  assert.deepEqual((await box.tasks()).agreed.changedTests, ["tests/b_test.sh"]);
  const { changedTests, failsOldTests } = (await box.report()).tasks.agreed;
  assert.deepEqual([changedTests, failsOldTests], [["tests/b_test.sh"], true]);
  const report = await box.ok(["report"]);
  assert.match(report, /agreed .*b_test\.sh +landed +fails the old tests$/m);
  // With a date in it, the title is too long for one line.
  assert.match(
    await box.ok(["report", "--since", "2d"]),
    /^Since .*; 1 landed failing the old tests; 1\nneeds you\n\n/,
  );
  assert.match(await box.ok(["status"]), /Tasks: 1 landed.*`lmctl report` tells more/);
  assert.match(await box.ok(["report", "team.lmctl", "--markdown"]), /, and fails the old ones$/m);
});

Deno.test("an approval that is given during a run lands the work in that run", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({ deletes: DELETES, slow: `${hold("turn")}; echo x > slow.txt` });
  const run = box.start(["task", "run"]);
  const release = await box.held("turn", run);
  const { id } = await until("it asks", async () => (await box.approvalsOf("b_test.sh"))[0]);
  await box.ok(["approve", id]);
  await until("it lands", async () => (await box.landedFiles()).includes("src/b.txt"));
  release();
  assert.equal((await run.done).code, 0);
});
