/** The ways in which work might land that nobody checked, or that isn't the task's own. */
import assert from "node:assert/strict";
import { CHECK_SCRIPT, Repository } from "../../../support/repository.ts";
import { until } from "../../../support/sandbox.ts";
import { byMcp, StandIn } from "../../../support/stand_in.ts";

const BRANCH = "lmctl/team/landed";
const CODER = '_MEMBER_ alias=Coder provider=mock check="sh check.sh"\n';

const project = (teamfile = CODER) => Repository.with(teamfile, { "check.sh": CHECK_SCRIPT });
const files = async (box: Repository) =>
  (await box.git(["diff", "--name-only", "main", BRANCH])).split("\n");

Deno.test("a commit that the user took off the branch doesn't come back with a later task", async () => {
  await using box = await project();
  await box.add("unwanted", "!write unwanted.txt x");
  await box.ok(["task", "run"]);
  await box.add("b", "!write b.txt bad");
  await box.fails(["task", "run", "--rounds=1"]);
  await box.git(["branch", "-D", BRANCH]);
  await box.ok(["task", "retry", "b", "!write b.txt good"]);
  await box.ok(["task", "run"]);
  assert.deepEqual(await files(box), ["b.txt"]);
});

Deno.test("a task that goes back to an older commit doesn't undo what has landed", async () => {
  await using box = await project("_MEMBER_ alias=Coder provider=claude\n");
  new StandIn(box);
  const shell = (script: string) => `%shell ${JSON.stringify(["sh", "-c", script])}`;
  await box.add("a", shell("echo a > a.txt"));
  await box.add("b", shell("git reset --hard main; echo b > b.txt"), "--after", "a");
  await box.ok(["task", "run"]);
  assert.deepEqual(await files(box), ["a.txt", "b.txt"]);
});

Deno.test("a reviewer whose provider is down stops the run, and doesn't fail every task", async () => {
  await using box = await project(`${CODER}_MEMBER_ alias=Judge provider=claude access=read\n`);
  new StandIn(box).script("%crash");
  const tasks = [..."abcde"].map((id) => ({ id, title: id, body: `!write ${id}.txt x` }));
  await box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(tasks) });
  await box.fails(["task", "run", "--parallel=1", "--review=Judge"]);
  const states = Object.values(await box.states()).map((state) => state.split(" ")[0]);
  assert.deepEqual(states.sort(), ["failed", "failed", "failed", "queued", "queued"]);
});

Deno.test("a member can't get a task onto a line that has no check", async () => {
  await using box = await project(`_MEMBER_ alias=Lead provider=claude\n${CODER}`);
  new StandIn(box);
  await box.ok(["seed", "team.lmctl"]);
  const adding = byMcp(["task_add", { text: "x", for: "Lead" }]);
  assert.match(await box.ok(["chat", "Lead", adding]), /Lead has no check=/);

  const run = box.start(["task", "run", "--follow"]);
  await until("the run has started", () => run.stderr.includes("Running"));
  box.edit("team.lmctl", /_MEMBER_ alias=Coder.*\n/, "");
  await box.add("a", "!write a.txt bad");
  assert.match((await run.done).stderr, /members that this run began with are no longer/);

  box.write("team.lmctl", `${box.read("team.lmctl")}${CODER}_MEMBER_ alias=New provider=mock\n`);
  assert.match(await box.fails(["task", "run"]), /New's line is new/);
  assert.deepEqual(await box.states(), { a: "queued" });
});

Deno.test("a task that waits to land can be stopped while another's check holds the branch", async () => {
  await using box = await project();
  const hang = 'ls a.txt b.txt && touch "$HOME/held" && sleep 600; true';
  await box.add("a", "!write a.txt x", "--check", hang);
  await box.add("b", "!write b.txt x", "--check", hang);
  await box.add("c", "!write c.txt x", "--check", 'until [ -e "$HOME/held" ]; do sleep 0.05; done');
  box.start(["task", "run", "--allow-failing"]);
  await until("c waits to land", () => box.query("SELECT state FROM tasks")[2].state === "landing");
  await box.ok(["task", "drop", "c"]);
});

Deno.test("set-up runs on the commit that mends it, and again when other work adds a dependency", async () => {
  await using box = await Repository.with(
    '_MEMBER_ alias=Coder provider=mock setup="sh setup.sh" check="sh check.sh"\n',
    {
      ".gitignore": "installed\n",
      "deps.lock": "one\n",
      "setup.sh": "exit 1",
      "check.sh": '[ ! -e b.txt ] || [ "$(cat installed)" = "$(cat deps.lock)" ]',
    },
  );
  await box.add("a", "!write deps.lock two");
  const afterA = `until git -C ${box.dir} show ${BRANCH}:deps.lock | grep two; do sleep 0.05; done`;
  await box.add("b", "!write b.txt x", "--check", afterA);
  assert.match(await box.fails(["task", "run"]), /Set-up failed/);
  box.write("setup.sh", "cat deps.lock > installed; touch log-$$");
  await box.commit();
  await box.ok(["task", "run", "--rounds=1"]);
  assert.deepEqual(await files(box), ["b.txt", "deps.lock"]);
});

Deno.test("a task and its review have their members' instructions, and wait if the file is gone", async () => {
  await using box = await Repository.with(
    "_MEMBER_ alias=Coder provider=claude instructions=coding.md reviewer=Judge\n" +
      "_MEMBER_ alias=Judge provider=claude instructions=judging.md access=read\n",
    { "coding.md": "Use tabs.", "judging.md": "Be strict." },
  );
  const cli = new StandIn(box);
  const work = `%shell ["sh","-c","test -d .git && echo a > a.txt"]`;
  await box.add("a", `${work}\n%say VERDICT: approve`);
  await box.ok(["task", "run"]);
  const [task, review] = cli.calls().map(({ system }) => system);
  assert.match(task, /standing instructions:\nUse tabs\./);
  assert.match(review, /standing instructions:\nBe strict\./);

  Deno.removeSync(box.path("coding.md"));
  await box.add("b", "%say done");
  assert.match(await box.fails(["task", "run"]), /coding\.md doesn't exist/);
  assert.equal((await box.tasks()).b.state, "queued");
});

Deno.test("a finished task that is taken up again can't overwrite what landed meanwhile unasked", async () => {
  await using box = await project("_MEMBER_ alias=Coder provider=mock\n");
  box.write(".gitattributes", "*.png binary\n");
  await box.commit();
  for (const id of ["a", "b"]) await box.add(id, `!write logo.png ${id}`);
  // The second task ends its turn before the first lands, and is then cut off in its check.
  const check = 'if grep b logo.png; then touch "$HOME/held"; sleep 600; fi; ' +
    'until [ -e "$HOME/held" ]; do sleep 0.05; done';
  const run = box.start(["task", "run", "--allow-failing", "--check", check]);
  await until("a has landed", async () => (await box.states()).a === "landed");
  await box.ok(["stop", "--all"]);
  await run.done;
  assert.equal(await box.git(["show", `${BRANCH}:logo.png`]), "a");
  await box.ok(["task", "run", "--rounds=1", "--defaults"]);
  assert.equal((await box.tasks()).b.rounds, 2);
  assert.match(box.prompts("Coder/b")[1], /hold no markers[^]*logo\.png/);
});

Deno.test("a merge that a task left unfinished fails that task, and doesn't stop the run", async () => {
  await using box = await project("_MEMBER_ alias=Coder provider=claude\n");
  new StandIn(box);
  const shell = (script: string) => `%shell ${JSON.stringify(["sh", "-c", script])}`;
  const commit = (text: string) => `echo ${text} > a.txt; git add a.txt; git commit -m ${text}`;
  const merge = `${commit("one")}; git tag one; git reset --hard main; ${commit("two")}`;
  await box.add("a", shell(`git rev-parse one && exit; ${merge}; git merge one`));
  await box.add("b", shell("echo b > b.txt"));
  await box.fails(["task", "run", "--parallel=1", "--rounds=1"]);
  assert.deepEqual(await box.states(), { a: "failed merge_conflict", b: "landed" });

  await box.ok(["task", "retry", "a"]);
  await box.fails(["task", "run", "--rounds=1"]);
  assert.match(box.prompts("Coder/a")[1], /conflict markers[^]*a\.txt/);
});

Deno.test("a request to stop that a dead run never saw doesn't stop the task's next try", async () => {
  await using box = await project();
  await box.add("a", "!sleep 0.5\n!write a.txt x");
  box.query("UPDATE tasks SET state = 'running', stop_requested = 1");
  await box.ok(["task", "drop", "a"]);
  await box.ok(["task", "retry", "a"]);
  await box.ok(["task", "run"]);
  assert.deepEqual(await files(box), ["a.txt"]);
});
