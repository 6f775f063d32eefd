/** Whatever befalls one task's work or folder, the others land, and no run is stopped by it. */
import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { hold, ScriptedProject, teamWith, waitFor } from "../support/scripted_project.ts";

const OTHER = { other: "echo x > other.txt" };

Deno.test("git gc --prune=now during the check of a merged result costs a task nothing", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer"), {
    "tests/slow_test.sh": `: > coverage.out
      if [ -e work.txt ] && [ -e newer.txt ]; then ${hold("check")}; fi`,
  });
  await box.addTasks({
    one: `echo work > work.txt; ${hold("turn")}`,
    newer: `${waitFor("at-turn")}; echo x > newer.txt`,
  });
  const run = box.start(["task", "run"]);
  const goOn = await box.held("turn", run);
  await until(
    "the other task has gone",
    () => /^newer landed/m.test(run.stderr) && !box.exists(box.folderOf("newer")),
  );
  goOn();
  const release = await box.held("check", run);
  await box.git(["gc", "-q", "--prune=now"]);
  release();
  const { stderr } = await run.done;
  assert.deepEqual(await box.states(), { one: "landed", newer: "landed" }, stderr);
});

Deno.test("git gc --prune=now during the check of a merge costs it nothing", async () => {
  await using box = await ScriptedProject.with(teamWith("worktree=yes"), {
    "tests/slow_test.sh": `if [ -e work.txt ] && [ -e newer.txt ]; then ${hold("check")}; fi`,
  });
  await box.ok(["seed"]);
  await box.turn("Coder", "work", "echo work > work.txt");
  box.write("newer.txt", "x");
  await box.commit();
  const merge = box.start(["merge", "Coder"]);
  const release = await box.held("check", merge);
  await box.git(["gc", "-q", "--prune=now"]);
  release();
  assert.equal((await merge.done).code, 0, merge.stderr);
  assert.ok(box.exists("work.txt"));
});

const ODD_WORK = {
  orphan: "git checkout -q --orphan fresh; echo x > orphan.txt; git add -A; git commit -qm New",
  unborn: "git checkout -q --orphan fresh; echo x > unborn.txt",
  index: "echo x > index.txt; echo junk > .git/index",
  objects: "echo x > objects.txt; git add -A; git commit -qm Mine; rm -rf .git/objects/??",
  file: "echo x > file.txt; rm -rf .git; echo 'gitdir: /nowhere' > .git",
  name: "mkdir -p sub/.GIT; echo x > sub/.GIT/config; echo x > name.txt",
  modules: "echo '[submodule' > .gitmodules",
  links: "ln -s nowhere .gitignore; ln -s loop loop",
  filter: "echo '*.bin filter=store' > .gitattributes; echo missing > a.bin",
  folder: 'rm -rf "$PWD"; echo x > "$PWD"',
};

Deno.test("an agent that wrecks its repository or its folder stops no run", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1 reviewer=Reviewer"));
  // As git-lfs does, it fails on a pointer to a file that it doesn't have.
  const filter = { clean: "cat", smudge: "grep -v missing", required: "true" };
  for (const key in filter) await box.git(["config", `filter.store.${key}`, filter[key]]);
  await box.addTasks({ ...ODD_WORK, ...OTHER });
  const { stderr } = await box.runTasks("--parallel", "1");
  const states = await box.states();
  assert.deepEqual([states.orphan, states.unborn, states.other], Array(3).fill("landed"), stderr);
  assert.deepEqual(Object.values(states).filter((state) => !/^(landed|failed)/.test(state)), []);
  assert.ok((await box.landedFiles()).includes("orphan.txt"));

  for (const id in states) if (states[id] !== "landed") await box.ok(["task", "retry", id]);
  await box.addTasks({ last: "echo x > last.txt" });
  const again = await box.runTasks("--parallel", "1");
  assert.equal((await box.states()).last, "landed", again.stderr);
});

Deno.test("a teamfile that git clean removes during a run needs you, and its tasks go on once it is back", async () => {
  await using box = await ScriptedProject.with();
  const team = box.read("team.lmctl");
  await box.git(["rm", "-q", "--cached", "team.lmctl"]);
  await box.git(["commit", "-qm", "Untrack"]);
  await box.addTasks({
    one: `echo x > one.txt; ${hold("turn")}`,
    two: "echo x > two.txt",
    ...OTHER,
  });
  const run = box.start(["task", "run", "--parallel", "1"]);
  const release = await box.held("turn", run);
  await box.git(["clean", "-qfdx"]);
  release();
  assert.equal((await run.done).code, 1);
  const { needsYou } = await box.json(["report"]);
  assert.match(
    needsYou.map(({ headline }) => headline).join(),
    /team.lmctl is gone, with \d tasks left/,
  );

  box.write("team.lmctl", team);
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), ["one.txt", "other.txt", "two.txt"]);
  assert.deepEqual((await box.json(["report"])).needsYou, []);
});
