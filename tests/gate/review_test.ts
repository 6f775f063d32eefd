/** What the reviewer saw is what lands, and the report says who that was. */
import assert from "node:assert/strict";
import { CRASH, hold, LANDED, ScriptedProject, teamWith } from "../support/scripted_project.ts";

Deno.test("a file that changes while the review runs doesn't land", async () => {
  const team = teamWith("reviewer=Reviewer protect=LICENSE");
  await using box = await ScriptedProject.with(team, { LICENSE: "Ours\n" });
  await box.addTasks({ one: { turns: ["echo reviewed > one.txt"], reviews: [hold("review")] } });
  const run = box.start(["task", "run"]);
  const release = await box.held("review", run);
  for (const file of ["one.txt", "new.txt", "LICENSE"]) {
    box.write(`${box.folderOf("one")}/${file}`, "unreviewed\n");
  }
  release();
  await run.done;
  assert.deepEqual(await box.landedFiles(), ["one.txt"]);
  assert.equal(await box.git(["show", `${LANDED}:one.txt`]), "reviewed");
});

Deno.test("a reviewer that crashes is tried again, and costs the author no round", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer rounds=1"));
  await box.addTasks({ one: { turns: ["echo x > one.txt"], reviews: [CRASH] } });
  await box.runTasks();
  const { state, rounds } = (await box.tasks()).one;
  assert.deepEqual([state, rounds], ["landed", 1]);
  assert.deepEqual([box.sent("one").length, box.sent("one", "review").length], [1, 2]);
});

Deno.test("a reviewer that always crashes approves nothing", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer"));
  await box.addTasks({ one: { turns: ["echo x > one.txt"], reviews: Array(20).fill(CRASH) } });
  const { code } = await box.runTasks();
  assert.deepEqual([code, await box.landedFiles(), box.sent("one").length], [1, [], 1]);
  assert.notDeepEqual((await box.report()).needsYou, []);
});

Deno.test("the report says of each landed task whether it was checked, and who reviewed it", async () => {
  await using box = await ScriptedProject.with(teamWith("", ""));
  await box.addTasks({ bare: "echo x > bare.txt" });
  await box.runTasks();
  await box.addTasks({ judged: "echo x > judged.txt" });
  await box.runTasks("--check", "sh check.sh", "--review", "Reviewer");

  const { bare, judged } = (await box.report()).tasks;
  assert.deepEqual([bare.state, bare.check, bare.reviewer], ["landed", null, null]);
  assert.deepEqual([judged.check, judged.reviewer], ["sh check.sh", "Reviewer"]);
  assert.match(await box.ok(["report"]), /judged.*Reviewer/);
});

Deno.test("the team that plan writes has its tasks reviewed", async () => {
  await using box = await ScriptedProject.with();
  await box.ok(["plan", "--name", "team", "--provider", "claude", "--force"]);
  await box.commit();
  await box.addTasks({ one: "echo x > one.txt" });
  await box.runTasks();
  assert.equal(box.sent("one", "review").length, 1);
  assert.deepEqual(await box.landedFiles(), ["one.txt"]);
});
