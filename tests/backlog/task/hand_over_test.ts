/** Choosing which tasks run, and who does them. */
import assert from "node:assert/strict";
import { CHECK_SCRIPT, Repository } from "../../support/repository.ts";
import { hold, LANDED, ScriptedProject } from "../../support/scripted_project.ts";

const TEAM = `_MEMBER_ alias=Cheap provider=mock check="sh check.sh" rounds=1
_MEMBER_ alias=Strong provider=mock rounds=1
`;
const BREAK = "echo bad > src/a.txt";
const MEND = "echo good > src/a.txt";
const STUCK = "echo 'STUCK: it is too hard'";

const project = (teamfile = TEAM) =>
  Repository.with(teamfile, { "check.sh": CHECK_SCRIPT, "web/index.html": "" });
const scripted = (cheap = "", strong = "") =>
  ScriptedProject.with(
    `_MEMBER_ alias=Cheap provider=claude model=small check="sh check.sh" rounds=1 ${cheap}
_MEMBER_ alias=Strong provider=claude model=large rounds=1 ${strong}
_MEMBER_ alias=Reviewer provider=claude access=read
`,
  );
const members = async (box: Repository) =>
  Object.values(await box.tasks()).map(({ id, state, member }) => `${id} ${state} ${member}`);

Deno.test("--escalate hands what the cheap member fails to the strong one, and cost tells what each landed", async () => {
  await using box = await scripted();
  const costs = (usd: number) => `echo ${usd} > "$COST"`;
  await box.addTasks({
    easy: `${costs(0.1)}; echo x > easy.txt`,
    hard: {
      turns: [
        `${costs(0.2)}; ${BREAK}; echo x > hard.txt; echo 'I tried a regex.'`,
        `${costs(1)}; ${MEND}`,
      ],
    },
    stuck: {
      turns: [
        `${costs(0.2)}; ${STUCK}; echo 'COMMIT: half of it'`,
        `${costs(2)}; echo x > stuck.txt`,
      ],
    },
    later: { turns: [`${costs(0.1)}; echo x > later.txt`], after: ["hard"] },
  });
  const notify = `cat >> "$HOME/told"`;
  const { code, stdout } = await box.runTasks("--escalate", "Strong", "--notify", notify);

  assert.equal(code, 0);
  assert.deepEqual(await members(box), [
    ...["easy landed Cheap", "hard landed Strong", "stuck landed Strong", "later landed Cheap"],
  ]);
  assert.deepEqual(await box.landedFiles(), ["easy.txt", "hard.txt", "later.txt", "stuck.txt"]);
  assert.match(box.sent("hard")[1], /Cheap worked on this[^]*I tried a regex[^]*a is broken/);
  assert.doesNotMatch(await box.git(["log", LANDED]), /half of it/);
  assert.match(box.sent("stuck")[1], /gave up: it is too hard/);
  const sessions = box.query("SELECT DISTINCT session_id FROM members WHERE alias LIKE '%/hard'");
  assert.equal(sessions.length, 2);
  assert.doesNotMatch(box.read(`${box.home}/told`), /"event":"failed"/);
  assert.match(stdout, /4 landed, cost \$3\.60/);

  const worth = async (by: string) =>
    (await box.json(["cost", "--by", by])).rows.map((row) =>
      [row.name ?? row[by], row.costUsd, row.landed, row.failed, row.costPerLandedUsd].join(" ")
    );
  assert.deepEqual(await worth("model"), ["large 3 2 0 1.5", "small 0.6 2 2 0.3"]);
  assert.deepEqual(await worth("member"), ["Strong 3 2 0 1.5", "Cheap 0.6 2 2 0.3"]);
});

Deno.test("after retry --for, cost counts a failure only for the member that failed", async () => {
  await using box = await scripted();
  const costs = (usd: number) => `echo ${usd} > "$COST"`;
  await box.addTasks({
    broken: { turns: [`${costs(0.1)}; ${BREAK}; echo x > one.txt`, `${costs(1)}; ${MEND}`] },
    revised: { turns: [`${costs(0.1)}; echo x > two.txt`, `${costs(1)}; echo y >> two.txt`] },
    stopped: { turns: [hold("stopped"), `${costs(1)}; echo x > three.txt`] },
  });
  for (const id of ["broken", "revised", "stopped"]) {
    await box.ok(["task", "retry", id, "--for", "Cheap"]);
  }
  const run = box.start(["task", "run"]);
  await box.held("stopped", run);
  await box.ok(["stop", "stopped"]);
  await run.done;
  await box.ok(["task", "retry", "broken", "revised", "stopped", "Go on", "--for", "Strong"]);
  assert.equal((await box.runTasks()).code, 0);

  assert.equal(await box.git(["show", `${LANDED}:two.txt`]), "x\ny");
  assert.equal(await box.git(["rev-list", "--count", `main..${LANDED}`]), "3");
  const { rows } = await box.json(["cost", "--by", "member"]);
  assert.deepEqual(
    rows.map((row) => [row.member, row.landed, row.firstRound, row.failed, row.costPerLandedUsd]),
    [["Strong", 3, 0, 0, 1], ["Cheap", 0, 0, 1, null]],
  );
});

Deno.test("an escalated task keeps its check, its reviewer and its protected paths", async () => {
  await using box = await scripted("reviewer=Reviewer protect=docs.txt");
  await box.addTasks({
    breaks: { turns: [BREAK, "echo x > one.txt"] },
    touches: { turns: [STUCK, "echo x > docs.txt"] },
    rejected: { turns: [STUCK, "echo x > two.txt"], reviews: ["echo 'VERDICT: reject'"] },
  });
  const { stderr } = await box.runTasks("--escalate", "Strong");
  assert.deepEqual(await box.states(), {
    breaks: "failed check_failed",
    touches: "failed check_failed",
    rejected: "failed review_rejected",
  });
  assert.equal(box.sent("breaks").length, 2);
  assert.doesNotMatch(stderr, /there is no check/);
});

Deno.test("a task is escalated once, even if its run is killed", async () => {
  await using box = await scripted();
  await box.addTasks({ one: { turns: [STUCK, hold("strong"), STUCK, STUCK] } });
  const run = box.start(["task", "run", "--escalate", "Strong"]);
  await box.held("strong", run);
  await run.end("SIGKILL");

  await box.runTasks();
  assert.deepEqual(await members(box), ["one failed Strong"]);
  assert.match(box.sent("one")[2], /Cheap worked on this/);

  await box.ok(["task", "retry", "one", "--for", "Cheap"]);
  await box.runTasks();
  assert.deepEqual(await members(box), ["one failed Cheap"]);
  assert.equal(box.sent("one").length, 4);
});

Deno.test("the line that --escalate names is tried before anything is spent", async () => {
  await using box = await project(
    `${TEAM.replace("Strong", "Strong check=false")}_MEMBER_ alias=Reader provider=mock access=read
_MEMBER_ alias=Web provider=mock sessiondir=web\n`,
  );
  await box.add("a", "!write a.txt bad", "--for", "Cheap");
  const escalating = (to: string) => box.fails(["task", "run", "--escalate", to]);
  assert.match(await escalating("Strong"), /Before any task ran.*`false`/);
  assert.match(await escalating("Reader"), /Reader can't change files/);
  assert.deepEqual(box.prompts("Cheap/a"), []);

  assert.match(await escalating("Web"), /Cheap's tasks can't go to Web/);
  assert.deepEqual(await members(box), ["a failed Cheap"]);
  assert.match(await box.fails(["task", "retry", "a", "--for", "Web"]), /Web works in web/);
  assert.deepEqual(await members(box), ["a failed Cheap"]);
});

Deno.test("retry --failed queues all that failed, and --for hands them to a member", async () => {
  await using box = await project();
  await box.add("a", "!write a.txt bad fixable", "--for", "Cheap");
  await box.add("b", "!write b.txt bad", "--for", "Cheap");
  await box.add("c", "!write c.txt x", "--for", "Cheap", "--after", "a");
  assert.match(await box.ok(["task", "retry", "--failed"]), /No task has failed/);
  await box.fails(["task", "run"]);
  assert.match(await box.fails(["task", "retry", "--failed", "--for", "Strng"]), /"Strong"\?/);

  const note = "!write b.txt good";
  const { stdout, stderr } = await box.run(["task", "retry", "--failed", note, "--for", "Strong"]);
  assert.match(stdout + stderr, /no run is going.*`lmctl task run`/i);
  await box.ok(["task", "retry", "c", "--for", "Strong"]);
  assert.deepEqual(await members(box), ["a queued Strong", "b queued Strong", "c queued Strong"]);
  await box.ok(["task", "run"]);
  assert.equal(await box.git(["show", `${LANDED}:a.txt`]), "good");
  assert.match(box.prompts("Strong/a")[0], /Cheap worked on this[^]*a\.txt:bad fixable/);
  assert.doesNotMatch(box.prompts("Strong/c")[0], /worked on this/);
});

Deno.test("task run ID… runs those tasks and what they need, and no others", async () => {
  await using box = await project();
  await box.add("base", "!write base.txt x");
  await box.add("other", "!write other.txt x");
  await box.add("middle", "!write middle.txt x", "--after", "base");
  await box.add("top", "!write top.txt x", "--after", "middle");
  assert.match(await box.fails(["task", "run", "tpo"]), /did you mean "top"/);
  assert.match(
    await box.fails(["task", "run", "top", "--until", "0s"]),
    /`lmctl task run top` goes/,
  );

  const said = await box.ok(["task", "run", "TOP"]);
  assert.match(said, /3 landed, cost/);
  assert.deepEqual(await box.states(), {
    ...{ base: "landed", other: "queued", middle: "landed", top: "landed" },
  });
  await box.ok(["task", "drop", "other"]);
  assert.match(await box.fails(["task", "run", "other"]), /other is dropped[^]*task retry other/);
});
