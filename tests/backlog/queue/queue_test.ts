/** The queue as people meet it, with scripted agents. */
import assert from "node:assert/strict";
import { findProgram } from "../../../team/base/platform/programs.ts";
import { until } from "../../support/sandbox.ts";
import {
  hold,
  LANDED,
  ScriptedProject,
  teamWith,
  waitFor,
} from "../../support/scripted_project.ts";

/** The check goes by the names of the files in `work/`, and logs them as its first step. */
function project(script: string, keys = "") {
  const check =
    `files=$(echo $(ls work 2>/dev/null))\necho "[$files]" >> "$HOME/checks"\n${script}\n`;
  return ScriptedProject.with(teamWith(keys), { "check.sh": check });
}

const adds = (name: string) => `mkdir -p work; echo x > work/${name}`;
const checksOf = (box: ScriptedProject) => box.lines(`${box.home}/checks`);

/** Brings a, b and c into the queue in that order, behind `first`, which has landed. */
async function fillQueue(box: ScriptedProject) {
  await box.addTasks({
    first: `${waitFor("open-first")}; ${adds("first")}`,
    ...Object.fromEntries([..."abc"].map((id) => [id, `${hold(id)}; ${adds(id)}`])),
  });
  const run = box.start(["task", "run"]);
  const opens = [];
  for (const id of "abc") opens.push(await box.held(id, run));
  box.write(`${box.home}/open-first`, "");
  await until("first lands", async () => (await box.states()).first === "landed");
  for (const [at, id] of [..."abc"].entries()) {
    opens[at]();
    await until(
      `${id} is checked in the queue`,
      () => checksOf(box).includes(`[${"a b c".slice(0, 2 * at + 1)} first]`),
    );
  }
  return run;
}

Deno.test("candidates are checked on top of each other at once, and their places are shown", async () => {
  await using box = await project(`case $files in *" first") ${waitFor("go")} ;; esac`);
  const run = await fillQueue(box);
  const tasks = await box.tasks();
  for (const [at, id] of [..."abc"].entries()) {
    assert.partialDeepStrictEqual(tasks[id], {
      state: "landing",
      queuePlace: at + 1,
      runner: "local",
    });
  }
  assert.match(await box.ok(["status"]), /c +landing +Do c +number 3 in the queue, on local/);
  assert.match(await box.ok(["task", "list"]), /a +landing +Do a.*first in the queue, on local/);
  box.write(`${box.home}/go`, "");
  assert.equal((await run.done).code, 0);
  assert.equal(
    await box.git(["log", "--format=%s", `main..${LANDED}`]),
    "Do c\nDo b\nDo a\nDo first",
  );
  assert.equal(checksOf(box).length, 1 + 4 + 3);
  assert.partialDeepStrictEqual((await box.tasks()).c, { queuePlace: null, runner: null });
});

Deno.test("when one fails, the checks behind it are ended and run again without it, unpaid", async () => {
  await using box = await project(
    `case $files in "a first") ${waitFor("go")}; exit 1 ;; "a "*) ${waitFor("never")} ;; esac`,
    "rounds=1",
  );
  const run = await fillQueue(box);
  box.write(`${box.home}/go`, "");
  await run.done;
  assert.deepEqual(await box.landedFiles(), ["work/b", "work/c", "work/first"]);
  assert.match((await box.tasks()).a.reason, /passed alone, but together with what landed/);
  assert.deepEqual([..."abc"].map((id) => box.sent(id).length), [1, 1, 1]);
  assert.ok(checksOf(box).includes("[b c first]"));
});

Deno.test("when something else moves the branch, the queue goes on from there", async () => {
  await using box = await project(`case $files in *" first") ${waitFor("go")} ;; esac`);
  const run = await fillQueue(box);
  await box.git(["worktree", "add", "-q", "--detach", `${box.root}/mine`, LANDED]);
  box.write(`${box.root}/mine/work/mine`, "x");
  for (const args of [["add", "."], ["commit", "-qm", "Mine"], ["branch", "-f", LANDED]]) {
    await box.git(["-C", `${box.root}/mine`, ...args]);
  }
  box.write(`${box.home}/go`, "");
  assert.equal((await run.done).code, 0);
  const log = await box.git(["log", "--format=%s", `main..${LANDED}`]);
  assert.equal(log, "Do c\nDo b\nDo a\nMine\nDo first");
  for (const files of ["a", "a b", "a b c"]) {
    assert.ok(checksOf(box).includes(`[${files} first mine]`));
  }
});

Deno.test("twelve tasks that append to one file all land, with one more turn each and no round used", async () => {
  await using box = await project("! grep '^<<<' list.txt", "rounds=1 reviewer=Reviewer");
  box.write("list.txt", "top\n");
  await box.commit();
  const ids = Array.from({ length: 12 }, (_, n) => `t${n}`);
  const resolve = "sed -i -E '/^(<{7}|={7}|>{7})/d' list.txt";
  const allBegun = ids.map((id) => waitFor(`begun-${id}`)).join("; ");
  const turnsOf = (id) => [`: > "$HOME/begun-${id}"; ${allBegun}; echo ${id} >> list.txt`, resolve];
  await box.addTasks(Object.fromEntries(ids.map((id) => [id, { turns: turnsOf(id) }])));
  assert.equal((await box.runTasks("--parallel", "12")).code, 0);
  const lines = (await box.git(["show", `${LANDED}:list.txt`])).split("\n");
  assert.deepEqual(lines.sort(), [...ids, "top"].sort());
  assert.deepEqual(ids.map((id) => box.sent(id).length).sort(), [1, ...Array(11).fill(2)]);
  const late = ids.find((id) => box.sent(id).length === 2)!;
  assert.match(
    box.sent(late, "review")[1],
    /conflicted with work that landed meanwhile, in list\.txt/,
  );
});

Deno.test("a conflict that is left unresolved uses up a round", async () => {
  await using box = await project("true", "rounds=1");
  const write = (id, other) => `: > "$HOME/${id}"; ${waitFor(other)}; echo ${id} > same.txt`;
  await box.addTasks({ a: write("a", "b"), b: write("b", "a") });
  await box.runTasks();
  assert.deepEqual(Object.values(await box.states()).sort(), ["failed merge_conflict", "landed"]);
  assert.equal(box.sent("a").length + box.sent("b").length, 3);
});

Deno.test("a flaky check costs no turn, also at the start, and the report shows its output", async () => {
  const once =
    `[ -e "$HOME/ran-$files" ] || { : > "$HOME/ran-$files"; echo "port busy at $files."; exit 1; }`;
  await using box = await project(once);
  await box.addTasks({ a: adds("a") });
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual(checksOf(box), ["[]", "[]", "[]", "[a]", "[a]", "[a]"]);
  assert.partialDeepStrictEqual((await box.tasks()).a, { state: "landed", rounds: 1, flakes: 1 });
  const { flakes } = await box.json(["report"]);
  assert.deepEqual(flakes.map(({ task, output }) => [task, output.trim()]), [
    [null, "port busy at ."],
    ["a", "port busy at a."],
  ]);
  assert.match(await box.ok(["report"]), /Flaky checks[^]*port busy at a\./);
});

Deno.test("a pass between two failures doesn't land, and isn't remembered", async () => {
  await using box = await project(
    `[ -z "$files" ] || [ "$(grep -c a "$HOME/checks")" = 2 ]`,
    "rounds=2",
  );
  await box.addTasks({ a: adds("a") });
  await box.runTasks();
  assert.partialDeepStrictEqual((await box.tasks()).a, { state: "failed", rounds: 2, flakes: 1 });
  assert.deepEqual(await box.landedFiles(), []);
});

Deno.test("when the tip itself stops passing, the run stops and no task pays", async () => {
  await using box = await project(`[ ! -e "$HOME/down" ] || { echo no database; exit 1; }`);
  await box.addTasks({
    a: `touch "$HOME/down"; ${adds("a")}`,
    b: `${waitFor("down")}; ${adds("b")}`,
  });
  const { code, stderr } = await box.runTasks();
  assert.equal(code, 1);
  assert.match(
    stderr,
    /landed had passed, but now failed the check[^]*no database[^]*no task is to blame/,
  );
  assert.deepEqual(await box.states(), { a: "queued check_failed", b: "queued check_failed" });
  assert.match((await box.runTasks()).stderr, /Before any task ran/);
  Deno.removeSync(`${box.home}/down`);
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual([box.sent("a").length, box.sent("b").length], [1, 1]);
});

/** Fails if another check is running. */
const LOCK = `mkdir "$HOME/lock" || exit 1; sleep 0.1; rm -r "$HOME/lock"`;

Deno.test("checks that share a port run one at a time, once for each task, and hold no agent's slot", async () => {
  const allDone = [..."abc"].map((id) => waitFor(`done-${id}`)).join("; ");
  await using box = await project(`[ -z "$files" ] || { ${allDone}; }; ${LOCK}`, "expose=5432");
  await box.addTasks(
    Object.fromEntries([..."abc"].map((id) => [id, `${adds(id)}; : > "$HOME/done-${id}"`])),
  );
  assert.equal((await box.runTasks("--parallel", "2")).code, 0);
  assert.equal(checksOf(box).length, 1 + 3);
  assert.deepEqual((await box.json(["report"])).flakes, []);
});

Deno.test("a check that fails beside another runs again alone, if they share anything", async () => {
  const meet = `: > "$HOME/at-$files"; ${waitFor("at-a")}; ${waitFor("at-b")}`;
  const first = `[ -e "$HOME/at-$files" ] || { ${meet}; exit 1; }`;
  await using box = await project(`case $files in a | b) ${first} ;; esac; ${LOCK}`, "expose=5432");
  await box.addTasks({ a: adds("a"), b: adds("b") });
  assert.equal((await box.runTasks("--checks", "2")).code, 0);
  const tasks = Object.values(await box.tasks());
  assert.deepEqual(tasks.map(({ rounds, flakes }) => [rounds, flakes]), [[1, 1], [1, 1]]);
  assert.match(
    (await box.run(["task", "run", "--checks", "5000"])).stderr,
    /--checks is 5000, but must be/,
  );
});

Deno.test("two teamfiles with one name never share a default branch", async () => {
  const team = teamWith("", "true");
  await using box = await ScriptedProject.with(team, {
    "web/team.lmctl": team,
    "api/team.lmctl": team,
  });
  for (const id of ["web", "api", "api-2", "web-2"]) {
    const flag = ["--team", `${id.slice(0, 3)}/team.lmctl`];
    await box.ok(["task", "add", box.script(id, { turns: [`echo x > ${id}`] }), ...flag]);
    await box.ok(["task", "run", ...flag]);
  }
  assert.deepEqual(await box.landedFiles(), ["web/web", "web/web-2"]);
  assert.deepEqual(await box.landedFiles("lmctl/api-team/landed"), ["api/api", "api/api-2"]);
});

/** Two lines with one command in two folders. */
function twoLines(apiCheck: string, apiKeys = "") {
  const line = (alias: string, keys = "") =>
    `_MEMBER_ alias=${alias} provider=claude sessiondir=${alias} check="sh check.sh" ${keys}\n`;
  return ScriptedProject.with(line("web") + line("api", apiKeys), {
    "web/check.sh": "",
    "api/check.sh": apiCheck,
  });
}

const addFor = (box: ScriptedProject, alias: string, id: string, script: string) =>
  box.ok(["task", "add", box.script(id, { turns: [script] }), "--for", alias, "--id", id]);

Deno.test("no task pays for a lost database, though another line has landed since its check passed", async () => {
  await using box = await twoLines(`[ ! -e "$HOME/down" ] || { echo no database; exit 1; }`);
  await addFor(box, "api", "a", `${hold("a")}; touch "$HOME/down"; ${adds("a")}`);
  await addFor(box, "web", "b", adds("b"));
  const run = box.start(["task", "run"]);
  const goOn = await box.held("a", run);
  await until("b lands", async () => (await box.states()).b === "landed");
  goOn();
  assert.match((await run.done).stderr, /no database[^]*no task is to blame/);
  assert.deepEqual([(await box.states()).a, box.sent("a").length], ["queued check_failed", 1]);
});

Deno.test("a line that shares a port is checked alone, though its tasks came after the start", async () => {
  const both = `${waitFor("done-a")}; ${waitFor("done-b")}`;
  await using box = await twoLines(`${both}; ${LOCK.replace("0.1", "1")}`, "expose=5432");
  await addFor(box, "web", "first", `${hold("first")}; ${adds("first")}`);
  const run = box.start(["task", "run"]);
  const goOn = await box.held("first", run);
  for (const id of "ab") await addFor(box, "api", id, `${adds(id)}; : >"$HOME/done-${id}"`);
  goOn();
  assert.equal((await run.done).code, 0, String(run));
  assert.deepEqual((await box.json(["report"])).flakes, []);
  assert.deepEqual([box.sent("a").length, box.sent("b").length], [1, 1]);
});

Deno.test("a set-up that fails once for the hooks costs no round", async () => {
  await using box = await ScriptedProject.with(teamWith('setup="sh install.sh"'), {
    "install.sh": `[ ! -e work/a ] || [ -e "$HOME/failed" ] || { : >"$HOME/failed"; exit 1; }`,
  });
  box.writeScript(".git/hooks/pre-commit", "#!/bin/sh\n");
  await box.addTasks({ a: adds("a") });
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual([box.exists(`${box.home}/failed`), box.sent("a").length], [true, 1]);
});

Deno.test("a task with no check gives up its slot to one whose conflict it has to wait for", async () => {
  await using box = await ScriptedProject.with(teamWith("", ""));
  box.writeScript(
    `${box.home}/git`,
    `#!/bin/sh\ncase "$*" in *--numstat*) if rm "$HOME/late" 2>/dev/null; then ${hold("diff")}; fi
    esac; exec ${findProgram("git")} "$@"\n`,
  );
  Deno.renameSync(`${box.home}/git`, `${box.bin}/git`);
  const check = `[ ! -e same.txt ] || { ${waitFor("at-diff")}; }`;
  const turns = ["echo a >same.txt", "echo resolved >same.txt"];
  await box.ok(["task", "add", box.script("a", { turns }), "--id", "a", "--check", check]);
  await box.addTasks({
    x: "echo x >same.txt",
    b: { turns: [`echo b >same.txt; : >"$HOME/late"`, "echo all >same.txt"], after: ["x"] },
  });
  const run = box.start(["task", "run", "--parallel", "1", "--checks", "2"]);
  const goOn = await box.held("diff", run);
  await until("a is sent back", async () => (await box.states()).a === "running");
  goOn();
  await until("the run ends", () => run.exited);
  assert.deepEqual(await box.states(), { a: "landed", b: "landed", x: "landed" });
});
