import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { findProgram } from "../../../../team/base/platform/programs.ts";
import { until } from "../../../support/sandbox.ts";
import { hold, LANDED, ScriptedProject, teamWith } from "../../../support/scripted_project.ts";
import {
  adds,
  collectGarbage,
  commitFile,
  fates,
  morningAfter,
  night,
  onBranch,
  onTheBranch,
  squash,
} from "./morning.ts";

Deno.test("a drop moves the branch once, names what else leaves, and is undone with no turn", async () => {
  await using box = await morningAfter({
    a: adds("a"),
    b: adds("b"),
    needs: { turns: [adds("needs")], after: ["b"] },
    edits: { turns: ["echo edited >> b.txt"], after: ["needs"] },
    tests: { turns: ["echo 'grep -q b b.txt' > tests/uses_test.sh"], after: ["edits"] },
    z: { turns: [adds("z")], after: ["tests"] },
  }, { team: teamWith("reviewer=Reviewer") });
  // Only one of them says that it needs b.
  box.query("UPDATE tasks SET after_json = '[]' WHERE name != 'needs'");
  const moves = async () => (await box.git(["reflog", LANDED])).split("\n").length;
  const [movesBefore, first] = [await moves(), (await box.tasks()).a.commit];

  const { stdout, stderr } = await box.run(["task", "drop", "b"]);
  assert.match(stdout, /^Dropped b; its work stays in refs\/lmctl\/landed\/\w+$/m);
  assert.match(stdout, /^needs is blocked: it needs b$/m);
  assert.match(stdout, /^edits is queued: .*conflicts in b.txt$/m);
  assert.match(stdout, /^tests is queued: .*failed its check/m);
  assert.match(stdout + stderr, /lmctl task run/);
  assert.equal(await onBranch(box), "a z");
  assert.equal(await moves(), movesBefore + 1);
  const { a, z } = await box.tasks();
  assert.deepEqual([a.commit, z.commit], [first, await box.git(["rev-parse", LANDED])]);

  await collectGarbage(box);
  await box.ok(["task", "retry", "b"]);
  await night(box);
  assert.deepEqual((await onBranch(box)).split(" ").sort(), [
    "a",
    "b",
    "edits",
    "needs",
    "tests",
    "z",
  ]);
  for (const name of ["b", "needs", "edits", "tests"]) {
    assert.deepEqual([box.sent(name).length, box.sent(name, "review").length], [1, 1], name);
  }
  assert.equal((await box.report()).tasks.b.reviewer, "Reviewer");
});

Deno.test("a drop goes by the last run's check, and a task in the base is for git to revert", async () => {
  await using box = await morningAfter("a");
  await night(box, "b", "--check", "ls a.txt");
  assert.match(await box.ok(["task", "drop", "a"]), /b is queued: .*`ls a.txt`/);
  await box.ok(["task", "retry", "a"]);
  await night(box, {}, "--check", "true");
  await squash(box);
  const hint = (await box.fails(["task", "drop", "a"])).match(/in main[^]*`git (revert \w+)`/)!;
  await box.git([...hint[1].split(" "), "--no-edit"]);
  assert.ok(!box.exists("a.txt") && box.exists("b.txt"));
  assert.match(await box.fails(["task", "retry", "a"]), /needs a note/);
});

Deno.test("a run that is going drops what it is asked to, and no drop counts as a failure", async () => {
  await using box = await morningAfter("a b c");
  await box.addTasks({
    needs: { turns: [`${adds("needs")}; ${hold("needs")}`], after: ["a"] },
    other: `${adds("other")}; ${hold("other")}`,
    slow: hold("slow"),
  });
  const run = box.start(["task", "run", "--parallel", "3", "--notify", 'cat >> "$HOME/told"']);
  const [, letOtherGo] = await Promise.all(
    ["needs", "other", "slow"].map((name) => box.held(name, run)),
  );
  await box.ok(["task", "drop", "a", "slow", "b"]);
  assert.equal(await onBranch(box), "c");
  await until("needs is blocked", async () => (await box.states()).needs === "blocked");
  letOtherGo();
  await run.done;

  assert.equal(await onBranch(box), "c other");
  assert.deepEqual(await box.landedFiles(), ["c.txt", "other.txt"]);
  const { slow } = await box.tasks();
  assert.deepEqual([slow.state, slow.errorKind, slow.reason], ["dropped", null, null]);
  assert.doesNotMatch(run.stdout + run.stderr + box.read(`${box.home}/told`), /failed|lmctl stop/);
});

Deno.test("a task that lands just as another is dropped is checked without that one", async () => {
  await using box = await morningAfter("a");
  await box.addTasks({ b: "echo 'grep -q a a.txt' > tests/uses_test.sh" });
  // The first to ask for the base once b is on the branch is b, which hasn't recorded its landing.
  Deno.removeSync(`${box.bin}/git`);
  box.writeScript(
    `${box.bin}/git`,
    `#!/bin/sh
git=${findProgram("git")}
case "$*" in *rev-parse*refs/heads/main*)
  if $git cat-file -e ${LANDED}:tests/uses_test.sh 2>/dev/null && [ ! -e "$HOME/at-b" ]; then
    ${hold("b")}
  fi ;;
*merge-base*--is-ancestor*) [ -e "$HOME/at-b" ] && : >"$HOME/waits" ;;
esac
exec $git "$@"`,
  );
  const run = box.start(["task", "run", "--rounds", "1"]);
  const letGo = await box.held("b", run);
  const drop = box.start(["task", "drop", "a"]);
  await until("the run is at the drop", () => drop.exited || box.exists(`${box.home}/waits`));
  letGo();
  await Promise.all([drop.done, run.done]);
  assert.equal(await onBranch(box), "");
  assert.equal(await fates(box), "a:dropped b:failed");
});

Deno.test("a drop says so if it takes the commit that another task revises off the branch", async () => {
  await using box = await morningAfter({ a: adds("a"), b: { turns: [adds("b")], after: ["a"] } });
  await box.ok(["task", "retry", "b", "Say more"]);
  const { stderr } = await box.run(["task", "drop", "a"]);
  assert.match(stderr, /the commit that b revises has left .*: it needs a/);
  assert.equal(await onBranch(box), "");
});

Deno.test("a revision goes on from its work in its session, and takes the old commit's place", async () => {
  await using box = await morningAfter({
    a: adds("a"),
    b: { turns: [adds("b"), "echo revised >> b.txt", "echo 'STUCK: no idea'"] },
    c: adds("c"),
  });
  const idOf = (commit: string) =>
    box.git(["log", "-1", "--format=%(trailers:key=Task-Id)", commit]);
  const old = (await box.tasks()).b.commit;
  const { stdout, stderr } = await box.run(["task", "retry", "b", "Say more"]);
  assert.match(stdout + stderr, /b is queued again[^]*lmctl task run/);
  await commitFile(box, "base.txt", "new\n");
  await night(box);

  assert.equal(await onBranch(box), "a b c");
  assert.match(box.sent("b")[1], /Say more/);
  const { b } = await box.tasks();
  assert.equal(b.commit, await box.git(["rev-parse", `${LANDED}^`]));
  assert.equal(await box.git(["show", `${b.commit}:b.txt`]), "b\nrevised");
  await collectGarbage(box);
  assert.notEqual(await idOf(b.commit), await idOf(old));
  assert.equal(box.sent("c").length, 1);

  await box.ok(["task", "retry", "b", "And more"]);
  await box.runTasks();
  assert.equal(await fates(box), "a:landed b:failed c:landed");
  assert.match(await box.ok(["task", "show", "b"]), RegExp(`revises +${b.commit.slice(0, 12)}`));
  await box.ok(["task", "drop", "b"]);
  assert.equal(await onBranch(box), "a c");
});

Deno.test("a revision that is given up leaves the landed commit's verdict and message", async () => {
  const turns = [
    `${adds("a")}; echo 'COMMIT: Add a'`,
    "echo revised > a.txt; echo 'COMMIT: Revise a'; echo 'STUCK: no idea'",
  ];
  await using box = await morningAfter({ a: { turns } }, { team: teamWith("reviewer=Reviewer") });
  await squash(box, "The first night");
  const told = async () => {
    const [{ endedAt: _, rounds: _n, roundFailures: _f, ...task }] =
      (await box.json(["report"])).tasks;
    const changes = await box.ok(["report", "team.lmctl", "--markdown"]);
    // The heading has the minute at which the last run began.
    return { ...task, changes: changes.replace(/ since .*/, "") };
  };
  const before = await told();
  assert.match(before.changes, /checked, Reviewer approved[^]*Add a/);
  await box.ok(["task", "retry", "a", "Change it"]);
  await box.runTasks();
  assert.match(await box.ok(["task", "drop", "a"]), /Dropped the revision of a/);
  assert.deepEqual(await told(), before);
});

Deno.test("a mistyped id is no note, and a revision that changes no file says so", async () => {
  await using box = await morningAfter({ t1: { turns: [adds("a"), "echo It is fine as it is."] } });
  assert.match(await box.fails(["task", "retry", "t1", "t22"]), /has no task "t22"/);
  await box.ok(["task", "retry", "t1", "Say more"]);
  await night(box);
  assert.equal(await onBranch(box), "t1");
  assert.match(await box.ok(["task", "list"]), /its revision changed no file/);
  assert.match(await box.ok(["report"]), /its revision changed no file/);
});

Deno.test("the revision of a task that is in the base is a commit of its own", async () => {
  const merge = `git -C "$HOME/../project" cherry-pick ${LANDED} > /dev/null`;
  await using box = await morningAfter({
    a: {
      turns: [
        `${adds("a")}; ${adds("extra")}`,
        "echo revised > a.txt",
        `echo again > a.txt; ${merge}`,
      ],
    },
  });
  await squash(box, "The first night");
  await box.git(["rm", "-q", "extra.txt"]);
  await box.commit();
  await box.ok(["task", "retry", "a", "Change it"]);
  assert.match(await box.ok(["task", "drop", "a"]), /Dropped the revision of a/);
  assert.equal(await fates(box), "a:taken");
  await box.ok(["task", "retry", "a", "Change it"]);
  await night(box);
  assert.equal(await fates(box), "a:landed");
  assert.match(
    await box.git(["diff", "main", LANDED]),
    /^diff[^\n]*a.txt\n(?!.*extra).*\n-a\n\+revised$/s,
  );

  // This time it is taken while its agent is at work.
  await box.ok(["task", "retry", "a", "Once more"]);
  await night(box);
  await night(box);
  assert.equal(box.sent("a").length, 3);
  assert.match(
    await box.git(["log", "-p", `main..${LANDED}`]),
    /^commit(?!.*\ncommit).*\n-revised\n\+again$/s,
  );
});

Deno.test("a drop removes the folder that a killed run has left of a landed task", async () => {
  await using box = await morningAfter("a");
  const folder = `${box.lmctlHome}/worktrees/left`;
  box.write(`${folder}/a.txt`, "a\n");
  box.query("UPDATE tasks SET worktree = ?", folder);
  await box.ok(["task", "drop", "a"]);
  assert.deepEqual([await fates(box), box.exists(folder)], ["a:dropped", false]);
});

Deno.test("a run removes a landed task's leftover folder though its branch was deleted", async () => {
  await using box = await morningAfter("a");
  const folder = `${box.lmctlHome}/worktrees/left`;
  box.write(`${folder}/a.txt`, "a\n");
  box.query("UPDATE tasks SET worktree = ?", folder);
  await box.git(["branch", "-D", LANDED]);
  assert.equal(await fates(box), "a:dropped");
  await box.runTasks();
  assert.ok(!box.exists(folder));
  await box.ok(["task", "retry", "a"]);
  await box.runTasks();
  assert.equal(await box.git(["show", `${LANDED}:a.txt`]), "a");
});

for (const edit of [undefined, "edited in the folder"]) {
  Deno.test(`a dropped task goes on from ${edit ? "its leftover folder's edits" : "its amended commit, not its leftover folder"}`, async () => {
    await using box = await ScriptedProject.with(teamWith());
    await box.addTasks({ a: { turns: [`${adds("a")}; ${hold("a")}`, adds("more")] } });
    const run = box.start(["task", "run"]);
    const goOn = await box.held("a", run);
    // These are what a kill just after the landing would leave.
    const { worktree } = (await box.tasks()).a;
    const kept = [worktree, `${worktree}.lmctl`];
    for (const path of kept) cpSync(path, `${box.root}/${basename(path)}`, { recursive: true });
    goOn();
    assert.equal((await run.done).code, 0);
    await onTheBranch(box, async () => {
      box.write("a.txt", "amended\n");
      await box.git(["commit", "-qa", "--amend", "--no-edit"]);
    });
    assert.equal(await fates(box), "a:landed");
    for (const path of kept) Deno.renameSync(`${box.root}/${basename(path)}`, path);
    box.query("UPDATE tasks SET worktree = ?", worktree);
    if (edit) box.write(`${worktree}/a.txt`, edit);

    await box.git(["branch", "-D", LANDED]);
    assert.equal(await fates(box), "a:dropped");
    await box.runTasks();
    assert.ok(!box.exists(worktree));
    await box.ok(["task", "retry", "a", "Add more"]);
    await night(box);
    assert.equal(await box.git(["show", `${LANDED}:a.txt`]), edit ?? "amended");
  });
}

Deno.test("a dropped revision's folder stays for the work that no commit holds", async () => {
  const nests = "git init -q inner; echo mine > inner/work.txt; echo 'STUCK: no idea'";
  await using box = await morningAfter({ a: { turns: [adds("a"), nests] } });
  await box.ok(["task", "retry", "a", "Again"]);
  await box.runTasks();
  const work = `${(await box.tasks()).a.worktree}/inner/work.txt`;
  await box.ok(["task", "drop", "a"]);
  await night(box, "b");
  await box.ok(["task", "drop", "b"]);
  assert.equal(box.read(work), "mine\n");
});
