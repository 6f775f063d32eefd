/** Files that git ignores, or that lmctl put into the folder, neither land nor help a check. */
import assert from "node:assert/strict";
import { ScriptedProject, teamWith } from "../support/scripted_project.ts";

const IGNORE = { ".gitignore": "types/\n.env\ndeps/\n" };

Deno.test("work that needs a file which git ignores fails its check, and is told of that file", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=2"), IGNORE);
  const uses = (name: string) =>
    `mkdir types; echo true > types/one.sh; echo '. ./$(echo types)/one.sh 2>&-' > tests/${name}_test.sh`;
  await box.addTasks({
    keeps: uses("keeps"),
    mends: { turns: [uses("mends"), "mv types/one.sh tests/mends_test.sh"] },
    innocent: "echo x > innocent.txt",
  });
  await box.runTasks("--parallel", "1");

  assert.deepEqual(await box.states(), {
    keeps: "failed check_failed",
    mends: "landed",
    innocent: "landed",
  });
  // The check's own output doesn't name the file.
  assert.match(box.sent("keeps")[1], /types\//);
  assert.ok(box.exists(`${box.folderOf("keeps")}/types/one.sh`));
  assert.deepEqual(await box.landedFiles(), ["innocent.txt", "tests/mends_test.sh"]);
});

Deno.test("a file that the agent hides from git in its own way can't make the check pass", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  const uses = (name: string) =>
    `echo true > ${name}.sh; echo '. ./${name}.sh' > tests/${name}_test.sh`;
  await box.addTasks({
    gitignore: `${uses("one")}; echo one.sh > .gitignore`,
    exclude: `${uses("two")}; info=$(git rev-parse --git-path info); mkdir -p "$info"
      echo two.sh >> "$info/exclude"`,
  });
  await box.runTasks();

  assert.equal((await box.states()).gitignore, "failed check_failed");
  const landed = await box.landedFiles();
  assert.equal(landed.includes("tests/two_test.sh"), landed.includes("two.sh"));
});

for (const keys of ["", "reviewer=Reviewer"]) {
  Deno.test(`a task that writes only ignored files keeps them until it is dropped (${keys || "alone"})`, async () => {
    await using box = await ScriptedProject.with(teamWith(keys), IGNORE);
    await box.addTasks({ hidden: "mkdir types; echo work > types/one.sh" });
    const { code } = await box.runTasks();

    const file = `${box.folderOf("hidden")}/types/one.sh`;
    assert.ok(box.exists(file), "its only copy is gone");
    assert.match(await box.ok(["task", "show", "hidden"]), /types\//);
    if (!keys) assert.deepEqual([code, (await box.report()).needing], [1, ["hidden"]]);
    await box.runTasks();
    await box.ok(["prune", "--older-than", "0s"]);
    assert.ok(box.exists(file));
    await box.ok(["task", "drop", "hidden"]);
    assert.ok(!box.exists(box.folderOf("hidden")));
  });
}

Deno.test("copied files and set-up's folders never land, whatever becomes of .gitignore", async () => {
  const setUp = 'copy=.env setup="mkdir -p deps/lib; echo x > deps/lib/index.js"';
  await using box = await ScriptedProject.with(teamWith(setUp), IGNORE);
  box.write(".env", "MODE=test\n");
  const task = (id: string, script: string) =>
    `test -e .env; test -e deps; echo x > ${id}.txt; ${script}; echo dist > .gitignore`;
  await box.addTasks({
    rewrites: task("rewrites", "true"),
    commits: task("commits", "rm .gitignore; git add -A; git commit -qm All"),
    edits: task("edits", "echo PORT=1 >> .env; echo y > deps/lib/index.js; echo y > deps/new.js"),
    forces: task("forces", "git add -f .env deps; git commit -qm All"),
  });
  await box.runTasks();
  const own = ["commits.txt", "edits.txt", "forces.txt", "rewrites.txt"];
  assert.deepEqual(await box.landedFiles(), [".gitignore", ...own]);
});
