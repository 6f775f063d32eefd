/** A finished turn's work is a commit in your repository, which outlives its folder. */
import assert from "node:assert/strict";
import { hold, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const BREAKS = "echo work > work.txt; echo bad > src/a.txt";

async function loseFolder(box: ScriptedProject, id: string) {
  Deno.removeSync(box.folderOf(id), { recursive: true });
  await box.git(["reflog", "expire", "--expire=now", "--all"]);
  await box.git(["gc", "-q", "--prune=now"]);
}

for (const signal of ["SIGINT", "SIGKILL"] as const) {
  Deno.test(`work lands with no new turn after ${signal} in its check, a deleted folder and git gc`, async () => {
    await using box = await ScriptedProject.with(teamWith(), {
      "tests/slow_test.sh": `if [ -e work.txt ]; then ${hold("check")}; fi`,
    });
    await box.addTasks({ one: "echo work > work.txt" });
    const run = box.start(["task", "run"]);
    const release = await box.held("check", run);
    await run.end(signal);
    release();
    await loseFolder(box, "one");

    const { code } = await box.runTasks();
    assert.deepEqual(await box.landedFiles(), ["work.txt"]);
    assert.deepEqual([code, box.sent("one").length], [0, 1]);
  });
}

Deno.test("a failed task's work can be shown and retried after its folder is gone", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  await box.addTasks({ one: { turns: [BREAKS, "test -e work.txt; echo good > src/a.txt"] } });
  await box.runTasks();
  await loseFolder(box, "one");

  const { commit, branch } = (await box.tasks()).one;
  assert.equal(await box.git(["show", `${branch}:work.txt`]), "work");
  assert.equal(await box.git(["rev-parse", branch]), commit);
  assert.match(await box.ok(["task", "diff", "one"]), /\+work/);
  await box.ok(["task", "retry", "one"]);
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual(await box.landedFiles(), ["work.txt"]);
});

Deno.test("what you mend in a failed task's folder is part of its next try", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  await box.addTasks({ one: BREAKS });
  await box.runTasks();
  box.write(`${(await box.tasks()).one.worktree}/src/a.txt`, "good again\n");
  await box.ok(["task", "retry", "one"]);
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), ["src/a.txt", "work.txt"]);
});

Deno.test("drop removes the folder and keeps the candidate, until prune finds it old", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  await box.addTasks({
    dropped: `${BREAKS}; echo x > dropped.txt`,
    failed: BREAKS,
    landed: "echo x > landed.txt",
  });
  await box.runTasks();
  await box.ok(["task", "drop", "dropped"]);
  assert.ok(!box.exists(box.folderOf("dropped")), "the dropped task's folder is still there");
  assert.ok(!box.exists(box.folderOf("landed")));

  await box.ok(["prune", "--older-than", "1h"]);
  await box.ok(["prune", "--older-than", "0s", "--dry-run"]);
  await box.git(["gc", "-q", "--prune=now"]);
  const { dropped, failed } = await box.tasks();
  assert.equal(await box.git(["show", `${dropped.commit}:dropped.txt`]), "x");

  await box.ok(["prune", "--older-than", "0s"]);
  const holders = (commit: string) => box.git(["for-each-ref", "--contains", commit]);
  assert.equal(await holders(dropped.commit), "");
  assert.notEqual(await holders(failed.commit), "");
  assert.ok(box.exists(`${failed.worktree}/work.txt`));
  await box.git(["gc", "-q", "--prune=now"]);
  assert.match(await box.ok(["task", "diff", "landed"]), /landed\.txt/);
  await box.ok(["task", "retry", "dropped"]);
  await box.runTasks();
  assert.equal(box.sent("dropped").length, 2, "a task whose candidate is gone starts afresh");
});

Deno.test("a dropped task that is retried goes on from its candidate", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  await box.addTasks({ one: { turns: [BREAKS, "echo good > src/a.txt"] } });
  await box.runTasks();
  await box.ok(["task", "drop", "one"]);
  await box.ok(["task", "retry", "one"]);
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), ["work.txt"]);
});

Deno.test("an agent that removes its whole folder harms no other task", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=2"));
  await box.addTasks({ removes: 'rm -rf "$PWD"', other: "echo x > other.txt" });
  const { stderr } = await box.runTasks("--parallel", "1");
  const { removes, other } = await box.tasks();
  assert.deepEqual([removes.state, other.state], ["failed", "landed"], stderr);
  await box.ok(["task", "retry", "removes"]);
  await box.runTasks();
  assert.equal(box.sent("removes").length, 2);
});
