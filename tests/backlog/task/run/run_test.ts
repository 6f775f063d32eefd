import assert from "node:assert/strict";
import { CHECK_SCRIPT, Repository } from "../../../support/repository.ts";
import { until } from "../../../support/sandbox.ts";

const TEAM = `_DEFAULTS_ check="sh check.sh"
_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock
`;
const BRANCH = "lmctl/team/landed";

const project = (teamfile = TEAM) => Repository.with(teamfile, { "check.sh": CHECK_SCRIPT });
const landed = async (box: Repository) =>
  (await box.git(["log", "--format=%s", `main..${BRANCH}`])).split("\n").filter(Boolean).reverse();

Deno.test("tasks land in order from a list, each once, and leave the checkout alone", async () => {
  await using box = await project();
  box.write(
    `${box.home}/TODO.md`,
    "- [ ] First\n  !write a.txt bad fixable\n- [x] Old\n- [ ] Just ask\n",
  );
  assert.match(await box.ok(["task", "add", "--from", `${box.home}/TODO.md`]), /2 new tasks/);
  assert.match(await box.ok(["task", "add", "--from", `${box.home}/TODO.md`]), /0 new tasks/);
  await box.add("second", "!write b.txt x\n!spend 0.5", "--after", "t1", "--check", "cat a.txt");
  assert.match(await box.fails(["task", "run"]), /why it changed nothing/);

  const tasks = await box.tasks();
  assert.deepEqual(await box.states(), { t1: "landed", t2: "unchanged", second: "landed" });
  assert.deepEqual([tasks.t1.rounds, tasks.second.costUsd, tasks.t1.branch], [2, 0.5, BRANCH]);
  assert.deepEqual(await landed(box), ["First", "Task second"]);
  assert.equal(await box.git(["show", `${BRANCH}:a.txt`]), "good");
  assert.match(await box.ok(["task", "diff", "second"]), /\+\+\+ b\/b.txt/);
  assert.match(
    await box.ok(["task", "show", "t1"]),
    /Round 1 .*failed its check[^]*Round 2 +passed/,
  );
  assert.equal(await box.git(["status", "--porcelain"]), "");
  assert.equal((await box.git(["worktree", "list"])).split("\n").length, 1);
  assert.equal(await box.git(["branch", "--format=%(refname:short)"]), `${BRANCH}\nmain`);

  await box.ok(["task", "drop", "t2"]);
  box.write("mine.txt", "x");
  await box.commit();
  await box.add("third", "!write c.txt x", "--check", "cat mine.txt b.txt");
  await box.ok(["task", "run"]);
});

Deno.test("a failed task keeps its worktree, blocks others, and goes on there with a note", async () => {
  await using box = await project();
  await box.add("a", "!turns", "--check", "cat a.txt");
  await box.add("b", "!write b.txt x", "--after", "a");
  await box.add("c", "!write c.txt x", "--after", "b");
  assert.match(await box.fails(["task", "run", "--rounds", "2"]), /lmctl task retry a/);
  assert.deepEqual(await box.states(), { a: "failed check_failed", b: "blocked", c: "blocked" });
  assert.ok(box.exists((await box.tasks()).a.worktree));

  await box.ok(["task", "retry", "a", "!write a.txt x"]);
  assert.deepEqual(await box.states(), { a: "queued", b: "queued", c: "queued" });
  await box.ok(["task", "drop", "c"]);
  await box.ok(["task", "run", "--rounds", "2"]);
  assert.deepEqual(await box.states(), { a: "landed", b: "landed", c: "dropped" });
  assert.match((await box.json(["task", "show", "a"])).reply, /^3\n/, "the session is the same");
  assert.match(await box.fails(["task", "retry", "a"]), /has landed/);
  assert.match(await box.fails(["task", "add", "x", "--after", "nope"]), /no such task/);
});

Deno.test("a fault that is no task's own stops the run, and leaves the tasks queued", async () => {
  await using box = await project();
  await box.add("a", "!fail auth_required");
  await box.add("b", "!write b.txt x\n!spend 2");
  await box.add("c", "!write c.txt x");
  const run = ["task", "run", "--parallel", "1"];
  assert.equal((await box.json(run)).errorKind, "auth_required");
  assert.deepEqual(await box.states(), { a: "queued auth_required", b: "queued", c: "queued" });
  await box.ok(["task", "drop", "a"]);
  assert.equal((await box.json([...run, "--budget", "1"])).errorKind, "budget_exceeded");
  assert.equal((await box.states()).c, "queued budget_exceeded");
  assert.match(await box.fails([...run, "--until", "0s"]), /goes on from here/);
  assert.match(await box.fails([...run, "--into", "main"]), /checked out/);
  await box.ok(run);
});

Deno.test("a check that already fails, a failed set-up or no check at all is told before any turn", async () => {
  await using box = await project();
  box.write("old.txt", "bad");
  await box.commit();
  await box.add("a", "!write old.txt good");
  assert.match(
    await box.fails(["task", "run"]),
    /Before any task ran.*\nold.txt:bad[^]*until setup= installs.*--allow-failing/,
  );
  assert.deepEqual(box.prompts("Coder/a"), []);
  await box.ok(["task", "run", "--allow-failing"]);
  await box.add("b", "!write b.txt bad");
  assert.match(
    (await box.run(["task", "run", "--check="])).stderr,
    /warning: there is no check for Coder/,
  );

  await using other = await project(TEAM.replace("_DEFAULTS_", '_DEFAULTS_ setup="exit 3"'));
  await other.add("a", "!write a.txt x");
  assert.match(await other.fails(["task", "run", "--allow-failing"]), /Set-up failed/);
  assert.match((await other.states()).a, /^queued/);
  assert.deepEqual(other.prompts("Coder/a"), []);
});

Deno.test("a run is the only one, can be stopped whole or by task, and goes on after a kill", async () => {
  await using box = await project();
  const gate = `touch "$HOME/at-$(ls *.txt)"; while [ ! -e "$HOME/open" ]; do sleep 0.05; done`;
  await box.add("a", "!write a.txt x", "--check", gate);
  await box.add("slow", "!sleep 600");
  const start = async () => {
    const run = box.start(["task", "run", "--follow"]);
    await until("a is being checked", () => box.exists(`${box.home}/at-a.txt`));
    Deno.removeSync(`${box.home}/at-a.txt`);
    return run;
  };

  const first = await start();
  // A turn that is stopped before it begins leaves no row, and this one is counted below.
  await until("slow runs", () => box.prompts("Coder/slow")[0]?.includes("!sleep"));
  assert.match(await box.fails(["task", "run"]), /busy: pid \d+ is running its tasks/);
  assert.match(await box.ok(["stop", "--all"]), /Stopped the tasks of team.lmctl/);
  assert.equal((await first.done).code, 1);
  assert.deepEqual(await box.states(), { a: "queued interrupted", slow: "queued interrupted" });

  const second = await start();
  await until("slow runs again", () => box.prompts("Coder/slow").length === 2);
  assert.equal(await box.ok(["stop", "slow"]), "Stopped Coder/slow");
  assert.deepEqual(await box.states(), { a: "checking", slow: "failed interrupted" });
  Deno.kill(second.pid, "SIGKILL");
  await second.done;
  assert.equal((await box.states()).a, "queued");

  await start();
  box.write(`${box.home}/open`, "");
  await box.add("late", "!write late.txt x");
  await until("both land", async () => (await landed(box)).length === 2);
  assert.equal(box.prompts("Coder/a").length, 1, "a finished turn isn't paid for again");
});

Deno.test("titles stay text in branches, commits and the notifier, and a slow notifier holds nothing up", async () => {
  await using box = await project();
  const title = "--amend $(touch $HOME/ran) `touch $HOME/ran`; 'x\" ../.. @{1} \x1b[2J";
  await box.ok(["task", "add", "--", `${title}\n!write a.txt x`]);
  await box.ok(["task", "add", "--", `${title}\n!write b.txt bad`]);
  const notify = 'cat >> "$HOME/told"; sleep 600';
  const { stdout, stderr } = await box.run(["task", "run", "--rounds=1", "--notify", notify]);
  assert.deepEqual(await landed(box), [title.replace("\x1b", " ")]);
  const told = box.read(`${box.home}/told`).trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(told.map(({ event }) => event).sort(), ["failed", "finished"]);
  assert.ok(told.some(({ text, team }) => text.includes(title) && team === box.path("team.lmctl")));
  assert.match(stderr, /warning: the notify command failed/);
  assert.ok(!box.exists(`${box.home}/ran`) && !(stdout + stderr).includes("\x1b"));
  assert.match(
    await box.fails(["task", "add", "x", "--id", "../x"], { code: 2 }),
    /can't be a task's id/,
  );
});

Deno.test("with no check, tasks that run side by side all land, and a conflict is still a round", async () => {
  await using box = await project("_MEMBER_ alias=Coder provider=mock\n");
  for (const id of ["a", "b"]) await box.add(id, `!write ${id}.txt ${id}`);
  for (const id of ["c", "d"]) await box.add(id, `!write same.txt ${id}`);
  await box.fails(["task", "run", "--rounds", "1"]);
  const states = Object.values(await box.states()).sort();
  assert.deepEqual(states, ["failed merge_conflict", "landed", "landed", "landed"]);
  const files = await box.git(["diff", "--name-only", "main", BRANCH]);
  assert.equal(files, "a.txt\nb.txt\nsame.txt");
  assert.deepEqual((await box.json(["task", "diff", "b"])).files, ["b.txt"]);
});

Deno.test("a run clears away the first check of one that was killed, even if it makes none itself", async () => {
  const check = 'echo $$ > "$HOME/pid"; mv "$HOME/pid" "$HOME/checking"; exec sleep 600';
  await using box = await Repository.with(TEAM, { "check.sh": check });
  box.link("mv");
  await box.add("idle", "!say Nothing to do");
  const killed = box.start(["task", "run"]);
  await until("the check runs", () => box.exists(`${box.home}/checking`));
  await killed.end("SIGKILL");

  await box.ok(["task", "drop", "idle"]);
  await box.ok(["task", "run"]);
  assert.doesNotMatch(await box.git(["worktree", "list"]), /_start/);
  assert.doesNotMatch(await box.git(["branch"]), /_start/);
  const pid = box.read(`${box.home}/checking`).trim();
  const { stdout } = await box.spawn(`${box.bin}/ps`, ["-o", "args=", "-p", pid]).done;
  assert.doesNotMatch(stdout, /sleep 600/);
});

Deno.test("a task that isn't running points to itself, and not to a chat in its lost folder", async () => {
  await using box = await project();
  await box.add("a", "!write a.txt x");
  await box.ok(["task", "run"]);
  assert.match(await box.fails(["steer", "a", "go left"]), /hint: .*`lmctl task show a --team/);
  assert.match(await box.fails(["chat", "Coder/a", "hi"]), /hint: a task's worktree is removed/);
});

Deno.test("tasks and their reviews leave no lock files, however they end", async () => {
  await using box = await project(
    `${TEAM.trimEnd()} reviewer=Reviewer\n_MEMBER_ alias=Reviewer provider=mock access=read\n`,
  );
  await box.add("good", "!write a.txt bad fixable\n!say VERDICT: approve");
  await box.add("rejected", "!write b.txt x\n!say VERDICT: reject");
  await box.add("broken", "!fail provider_error");
  const log = await box.fails(["task", "run"]);
  assert.match(log, /^good running: sent back by the gate$/m);
  assert.match(log, /^rejected running: sent back by its reviewer$/m);
  assert.deepEqual(await box.states(), {
    good: "landed",
    rejected: "failed review_rejected",
    broken: "failed provider_error",
  });
  const locks = [...Deno.readDirSync(`${box.lmctlHome}/locks`)].map(({ name }) => name);
  assert.deepEqual(locks, []);
});

Deno.test("a landed task's folder that a full disk kept on record is removed by the next run", async () => {
  await using box = await project();
  // With this setting lmctl has git delete its refs, where a full disk can be played.
  await box.git(["config", "core.sharedRepository", "group"]);
  const git = Deno.readLinkSync(`${box.bin}/git`);
  Deno.removeSync(`${box.bin}/git`);
  // The disk fills up just after the branch has moved.
  const full = `#!/bin/sh
case "$*" in *update-ref*) [ -e "$HOME/full" ] && cat "$HOME/full" >&2 && exit 1 ;; esac
${git} "$@" || exit
if [ -e "$HOME/fills" ] && ${git} -C ${box.dir} cat-file -e ${BRANCH}:a.txt 2>/dev/null; then
  echo "No space left on device" > "$HOME/full"
fi`;
  box.writeScript(`${box.bin}/git`, full);
  box.write(`${box.home}/fills`, "");
  await box.add("one", "!write a.txt good");
  const { code, stderr } = await box.run(["task", "run"]);
  assert.equal(code, 0);
  assert.match(stderr, /the disk is full/);

  for (const name of ["fills", "full"]) Deno.removeSync(`${box.home}/${name}`);
  await box.ok(["task", "run"]);
  const refs = await box.git(["for-each-ref", "--format=%(refname)", "refs/lmctl"]);
  assert.match(refs, /^refs\/lmctl\/tasks\/one-\w+\/1$/);
  assert.deepEqual(box.query("SELECT worktree FROM tasks").map(Object.values), [[null]]);
  assert.deepEqual(await landed(box), ["Task one"]);
});
