/** A task's check runs in a clean checkout of its candidate. */
import assert from "node:assert/strict";
import { hold, ScriptedProject, teamWith } from "../support/scripted_project.ts";

/** Installs each `"NAME": "1"` of package.json, as an empty file. */
const NPM = `#!/bin/sh
rm -rf node_modules; mkdir node_modules
for name in $(sed -n 's/.*"\\(.*\\)": "1".*/\\1/p' package.json); do : > node_modules/$name; done
`;

Deno.test("a new dependency is installed for the check, and for the agent's next round", async () => {
  await using box = await ScriptedProject.with(teamWith('setup="npm ci"'), {
    ".gitignore": "node_modules/\n",
    "package.json": '{ "dependencies": {} }\n',
  });
  box.writeScript(`${box.bin}/npm`, NPM);
  const adds = (name: string) =>
    `echo '{ "dependencies": { "${name}": "1" } }' > package.json
    echo 'test -e node_modules/${name} || ! echo Cannot find module' > tests/module_test.sh`;
  await box.addTasks({ first: adds("left-pad") });
  await box.runTasks();
  const { state, rounds, reason } = (await box.tasks()).first;
  assert.deepEqual([state, rounds], ["landed", 1], reason);

  const second = `echo '{ "dependencies": { "left-pad": "1",\n"is-odd": "1" } }' > package.json`;
  const mends = "ls node_modules > $HOME/installed; echo good > src/a.txt";
  await box.addTasks({ second: { turns: [`${second}; echo bad > src/a.txt`, mends] } });
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual(box.lines(`${box.home}/installed`), ["is-odd", "left-pad"]);
});

Deno.test("a failure in any part of a check's pipeline fails it", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1", "sh check.sh | tail -20"));
  await box.addTasks({ breaks: "echo bad > src/a.txt", fine: "echo x > fine.txt" });
  await box.runTasks();
  assert.deepEqual(await box.states(), { breaks: "failed check_failed", fine: "landed" });
});

Deno.test("an agent that patches what set-up installed doesn't sway the check", async () => {
  const team = teamWith('rounds=1 setup="mkdir -p deps; echo grep -q good src/a.txt > deps/judge"');
  await using box = await ScriptedProject.with(team, {
    ".gitignore": "deps/\n",
    "tests/a_test.sh": "sh deps/judge",
  });
  await box.addTasks({ patches: "echo bad > src/a.txt; echo true > deps/judge" });
  await box.runTasks();
  assert.deepEqual(await box.states(), { patches: "failed check_failed" });
});

Deno.test("what a check leaves reaches neither the next check, nor the agent, nor the branch", async () => {
  await using box = await ScriptedProject.with(teamWith(), {
    ".gitignore": "*.log\n",
    "tests/0_test.sh": `ls stray.txt stray.log >> "$HOME/found" 2>/dev/null
      echo x > stray.txt; echo x > stray.log; echo more >> src/e.txt`,
  });
  const looks = 'ls stray.txt stray.log >> "$HOME/found" 2>/dev/null || true';
  await box.addTasks({
    one: { turns: ["echo bad > src/a.txt", `${looks}; echo very good > src/a.txt`] },
    two: "echo x > two.txt",
  });
  await box.runTasks();
  assert.deepEqual(box.lines(`${box.home}/found`), []);
  assert.deepEqual(await box.landedFiles(), ["src/a.txt", "two.txt"]);
});

Deno.test("a pass is remembered when a run is resumed, but not by lmctl check", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer"), {
    "tests/count_test.sh": 'if [ -e one.txt ]; then echo run >> "$HOME/checks"; fi',
  });
  await box.addTasks({ one: { turns: ["echo x > one.txt"], reviews: [hold("review")] } });
  const run = box.start(["task", "run"]);
  await box.held("review", run);
  await run.end("SIGINT");
  await box.run(["task", "run"]);

  const { state, commit } = (await box.tasks()).one;
  assert.deepEqual([state, box.sent("one").length], ["landed", 1]);
  assert.equal(box.lines(`${box.home}/checks`).length, 1);
  await box.ok(["check", commit]);
  assert.equal(box.lines(`${box.home}/checks`).length, 2);
});

Deno.test("a pass isn't remembered for another command, and a failure not at all", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer"), {
    "tests/flaky_test.sh": '[ ! -e flaky.txt ] || [ -e "$HOME/mended" ]',
  });
  await box.addTasks({ flaky: { turns: ["echo x > flaky.txt", 'touch "$HOME/mended"'] } });
  await box.runTasks();
  assert.partialDeepStrictEqual((await box.tasks()).flaky, { state: "landed", rounds: 2 });

  await box.addTasks({ one: { turns: ["echo x > one.txt"], reviews: [hold("review")] } });
  const run = box.start(["task", "run"]);
  await box.held("review", run);
  await run.end("SIGINT");
  await box.run(["task", "run", "--check", "test ! -e one.txt", "--rounds", "1"]);
  assert.equal((await box.states()).one, "failed check_failed");
});

Deno.test("task show --log prints the whole output of the check", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=2"), {
    "tests/0_test.sh": "seq -f 'line %g of the output' 20000",
  });
  await box.addTasks({ fails: "echo bad > src/a.txt", lands: "echo x > one.txt" });
  await box.runTasks();
  for (const id of ["fails", "lands"]) {
    const lines = new Set((await box.ok(["task", "show", id, "--log"])).match(/^line \d+ /gm));
    assert.equal(lines.size, 20000);
  }
  assert.match(await box.ok(["task", "show", "fails", "--log"]), /a is broken/);
  assert.doesNotMatch(box.sent("fails")[1], /line 1 of/);
});
