/** What is wrong in one task's folder doesn't land, and doesn't stop the other tasks. */
import assert from "node:assert/strict";
import { hold, LANDED, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const UNSTORABLE = "echo '*.rc working-tree-encoding=UTF-16' > .gitattributes; echo odd > app.rc";

Deno.test("files that git can't store fail their own task, whose retry can mend them", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  await box.addTasks({
    odd: { turns: [UNSTORABLE, "rm .gitattributes"] },
    other: "echo x > other.txt",
  });
  const { stderr } = await box.runTasks("--parallel", "1");
  assert.deepEqual(await box.states(), { odd: "failed check_failed", other: "landed" }, stderr);

  await box.ok(["task", "retry", "odd"]);
  await box.runTasks();
  assert.match(box.sent("odd")[1], /app\.rc/);
  assert.deepEqual(await box.landedFiles(), ["app.rc", "other.txt"]);
});

Deno.test("work that breaks the set-up can be mended after its folder was removed", async () => {
  await using box = await ScriptedProject.with(
    teamWith('rounds=1 setup="grep -q name package.json"'),
    { "package.json": '{ "name": "shop" }\n' },
  );
  const mends = `echo '{ "name": "store" }' > package.json`;
  await box.addTasks({ one: { turns: ["echo {} > package.json", mends] } });
  await box.runTasks();
  await box.ok(["task", "drop", "one"]);
  await box.ok(["task", "retry", "one"]);
  const { stderr } = await box.runTasks();
  assert.deepEqual(await box.states(), { one: "landed" }, stderr);
});

Deno.test("a conflict stays open when its task is dropped and retried", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"), { "notes.txt": "old\n" });
  await box.addTasks({ one: { turns: ["echo one > notes.txt; echo 'STUCK: no time'"] } });
  await box.addTasks({ two: "echo two > notes.txt" });
  await box.runTasks();
  await box.ok(["task", "retry", "one"]);
  await box.runTasks();
  assert.equal((await box.tasks()).one.errorKind, "merge_conflict");

  await box.ok(["task", "drop", "one"]);
  await box.ok(["task", "retry", "one"]);
  await box.runTasks();
  assert.equal(await box.git(["show", `${LANDED}:notes.txt`]), "two");
  assert.equal((await box.tasks()).one.errorKind, "merge_conflict");
});

Deno.test("a change doesn't follow its file into a protected path", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1 protect=golden/**"), {
    "notes.txt": "old\n",
  });
  await box.addTasks({ one: `echo new > notes.txt; ${hold("turn")}` });
  const run = box.start(["task", "run"]);
  const goOn = await box.held("turn", run);
  box.write("golden/README", "Don't change these.\n");
  await box.git(["mv", "notes.txt", "golden/"]);
  await box.commit();
  await box.git(["branch", "--force", LANDED]);
  goOn();
  await run.done;
  assert.equal(await box.git(["show", `${LANDED}:golden/notes.txt`]), "old");
  assert.deepEqual(await box.states(), { one: "failed check_failed" });
});
