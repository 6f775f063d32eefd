/** A task that does no work is no success, unless a reviewer says so. */
import assert from "node:assert/strict";
import { hold, REJECT, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const after = (id: string) => ({ turns: [`echo x > after-${id}.txt`], after: [id] });

Deno.test("a task that changes nothing needs you, and the tasks after it wait", async () => {
  await using box = await ScriptedProject.with();
  await box.addTasks({
    sorry: `echo 'npm install left-pad' > "$DENIED"; echo 'Sorry, I could not'`,
    asks: { turns: ["echo 'Postgres or SQLite?'", "echo Postgres > choice.txt"] },
    second: after("sorry"),
    third: after("asks"),
  });
  const { code } = await box.runTasks();

  const idle = { sorry: "unchanged", asks: "unchanged", second: "blocked", third: "blocked" };
  const states = async () =>
    Object.fromEntries(Object.values(await box.tasks()).map(({ id, state }) => [id, state]));
  assert.deepEqual(await states(), idle);
  assert.equal(code, 1);
  const { needing, needsYou } = await box.report();
  assert.deepEqual(needing, ["asks", "sorry"]);
  assert.match(JSON.stringify(needsYou), /Postgres or SQLite/);
  assert.match(JSON.stringify(needsYou), /Sorry, I could not/);
  assert.match(JSON.stringify(needsYou), /npm install left-pad/);
  await box.runTasks();
  assert.deepEqual(await states(), idle);

  await box.ok(["task", "retry", "asks", "Postgres"]);
  await box.ok(["task", "retry", "second"]);
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), ["after-asks.txt", "after-sorry.txt", "choice.txt"]);
  assert.equal(box.sent("sorry").length, 1);
});

Deno.test("changing nothing is a success if a reviewer agrees that nothing was needed", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer"));
  await box.addTasks({ done: "echo 'It does that already'", next: after("done") });
  const { code } = await box.runTasks();
  assert.equal(box.sent("done", "review").length, 1);
  assert.match(box.sent("done", "review")[0], /It does that already/);
  assert.deepEqual(await box.states(), { done: "unchanged", next: "landed" });
  assert.deepEqual([code, (await box.report()).needsYou], [0, []]);
});

Deno.test("a run removes what a kill left of an unchanged task's folder, but not one that was kept", async () => {
  const team = teamWith("reviewer=Reviewer");
  await using box = await ScriptedProject.with(team, { ".gitignore": "out\n" });
  await box.addTasks({ killed: hold("killed"), kept: "echo mine > out" });
  const run = box.start(["task", "run"]);
  const goOn = await box.held("killed", run);
  const { worktree } = (await box.tasks()).killed;
  const state = JSON.parse(box.read(`${worktree}.lmctl/state.json`));
  goOn();
  assert.equal((await run.done).code, 0);
  // This is what a kill in the middle of the removal leaves.
  box.write(`${worktree}/check.sh`, "");
  box.write(`${worktree}.lmctl/state.json`, JSON.stringify({ ...state, unfinished: "checkout" }));
  box.query("UPDATE tasks SET worktree = ? WHERE name = 'killed'", worktree);

  await box.runTasks();
  const { killed, kept } = await box.tasks();
  assert.deepEqual([killed.state, kept.state, killed.worktree], ["unchanged", "unchanged", null]);
  assert.ok(!box.exists(worktree) && !box.exists(`${worktree}.lmctl`));
  assert.equal(box.read(`${kept.worktree}/out`), "mine\n");
});

Deno.test("changing nothing is no success if the reviewer disagrees", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer rounds=2"));
  await box.addTasks({
    lazy: { reviews: [REJECT, REJECT] },
    next: after("lazy"),
  });
  const { code } = await box.runTasks();
  assert.equal((await box.states()).next, "blocked");
  assert.deepEqual([code, (await box.report()).needing], [1, ["lazy"]]);
});

Deno.test("a last line of STUCK: fails the task with its reason, and nothing is checked", async () => {
  const check = `ls >> $HOME/checked; sh check.sh`;
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer", check));
  await box.addTasks({
    stuck: {
      turns: [
        "echo x > half.txt; printf 'I tried.\\nSTUCK: the tests contradict each other\\n\\n'",
      ],
    },
    late: { turns: ["echo bad > src/a.txt", "echo 'STUCK: no way'"] },
    quotes: "echo x > whole.txt; printf 'STUCK: is what I nearly said.\\nIt is done.\\n'",
    next: after("stuck"),
  });
  const { code } = await box.runTasks();

  assert.deepEqual(await box.states(), {
    stuck: "failed gave_up",
    late: "failed gave_up",
    quotes: "landed",
    next: "blocked",
  });
  assert.match((await box.tasks()).stuck.reason, /the tests contradict each other/);
  assert.deepEqual([code, (await box.report()).needing], [1, ["late", "stuck"]]);
  assert.ok(!box.lines(`${box.home}/checked`).includes("half.txt"));
  assert.deepEqual([box.sent("stuck").length, box.sent("stuck", "review").length], [1, 0]);
  assert.match(box.instructionsOf("quotes") + box.sent("quotes")[0], /STUCK:/);

  await box.ok(["task", "retry", "stuck", "Go by the first test"]);
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), ["after-stuck.txt", "half.txt", "whole.txt"]);
});
