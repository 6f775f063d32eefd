import assert from "node:assert/strict";
import { Repository } from "../../support/repository.ts";

const SCRIPT = `
import { Store, tasksToConsider } from "${import.meta.resolve("../../../team/base/store/mod.ts")}";
using store = new Store();
console.log([...tasksToConsider(store, Deno.args[0])].map(({ name }) => name).join(" "));
`;

Deno.test("a run's look at the backlog passes over the tasks that only wait for others", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  const after = {
    ...{ done: [], lost: [], open: [] },
    ...{ ready: ["DONE"], waits: ["open"], half: ["done", "open"], doomed: ["open", "lost"] },
  };
  const list = Object.entries(after).map(([id, after]) => ({ id, title: id, after }));
  await box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(list) });
  box.query("UPDATE tasks SET state = 'landed' WHERE name = 'done'");
  box.query("UPDATE tasks SET state = 'failed' WHERE name = 'lost'");
  const args = ["run", "-qA", "--no-config", box.write("../a.js", SCRIPT), box.path("team.lmctl")];
  const { stdout, stderr } = await box.spawn(Deno.execPath(), args).done;
  assert.equal(stdout, "open ready doomed\n", stderr);
});

Deno.test("a run with no turn has cost nothing", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  await box.add("lost", "");
  await box.add("held", "", "--after", "lost");
  await box.ok(["task", "drop", "lost"]);
  assert.match((await box.run(["task", "run"])).stdout, /^1 blocked, cost \$0\.00$/m);
});
