/** What an agent does with git stays in its own folder. */
import assert from "node:assert/strict";
import { hold, LANDED, ScriptedProject, teamWith, waitFor } from "../support/scripted_project.ts";

const branches = (box: ScriptedProject) => box.git(["branch", "--format=%(refname:short)"]);

Deno.test("two tasks that stash and pop at once each get their own work back", async () => {
  await using box = await ScriptedProject.with();
  const stashes = (file: string) => `echo x > ${file}; git stash -qu; : > "$HOME/stashed-${file}"`;
  await box.addTasks({
    one: `${stashes("one")}; ${waitFor("stashed-two")}; git stash pop -q; : > "$HOME/popped"`,
    two: `${waitFor("stashed-one")}; ${stashes("two")}; ${waitFor("popped")}; git stash pop -q`,
  });
  await box.runTasks();
  for (const { id, commit } of Object.values(await box.tasks())) {
    assert.equal(await box.git(["show", "--format=", "--name-only", commit]), id);
  }
});

Deno.test("a task that pops a stash doesn't get yours", async () => {
  await using box = await ScriptedProject.with();
  box.write("src/a.txt", "good, and private\n");
  await box.git(["stash", "-q"]);
  const stash = await box.git(["stash", "list", "--format=%H"]);
  await box.addTasks({ pops: "git stash -q; git stash pop -q || true; echo x > work.txt" });
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), ["work.txt"]);
  assert.equal(await box.git(["stash", "list", "--format=%H"]), stash);
});

Deno.test("an agent can't put a commit on the landing branch", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  const commits = (part: string) => `echo bad > src/${part}.txt; git commit -qam Unchecked`;
  await box.addTasks({
    switches: `git checkout -q ${LANDED} || true; ${commits("a")}; git checkout -q --detach`,
    moves: `${commits("b")}; git update-ref refs/heads/${LANDED} HEAD`,
    pushes: `${commits("c")}
      for to in . $(git remote); do git push -qf $to HEAD:refs/heads/${LANDED} || true; done`,
  });
  await box.runTasks("--parallel", "1");
  assert.deepEqual(await box.landedFiles(), []);
  assert.deepEqual(Object.values(await box.states()), Array(3).fill("failed check_failed"));
});

Deno.test("your repository gains no task branch or worktree entry, during a run or after it", async () => {
  const check = `test ! -e held.txt || { ${hold("check").replaceAll('"', "")}; }; sh check.sh`;
  await using box = await ScriptedProject.with(teamWith("rounds=1", check));
  await box.addTasks({
    fails: `git branch mine; git tag v1; echo bad > src/a.txt; ${hold("turn")}`,
    lands: "echo x > held.txt",
  });
  const assertUntouched = async () => {
    const others = (await branches(box)).split("\n").filter((name) => name !== LANDED);
    assert.deepEqual([others, await box.git(["tag"])], [["main"], ""]);
    assert.equal((await box.git(["worktree", "list"])).split("\n").length, 1);
    assert.equal(await box.git(["status", "--porcelain"]), "");
  };
  const run = box.start(["task", "run"]);
  const releases = [await box.held("turn", run), await box.held("check", run)];
  await assertUntouched();
  for (const release of releases) release();
  await run.done;
  assert.deepEqual(await box.states(), { fails: "failed check_failed", lands: "landed" });
  await assertUntouched();
  assert.doesNotMatch(await box.ok(["tail", "lands"]), /notice/);
});

Deno.test("two homes that each have a t1 in one repository share nothing", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  const homes = ["one", "two"].map((name) => ({
    name,
    env: { LMCTL_HOME: `${box.home}/${name}` },
  }));
  const t1 = async (env) => (await box.json(["task", "list"], { env })).tasks[0];
  for (const { name, env } of homes) {
    const turns = [`echo x > ${name}.txt; echo bad > src/a.txt`, "echo good > src/a.txt"];
    await box.ok(["task", "add", box.script(name, { turns })], { env });
    await box.fails(["task", "run"], { env });
  }
  await box.git(["gc", "-q", "--prune=now"]);
  for (const { name, env } of homes) {
    const { id, commit, branch } = await t1(env);
    assert.deepEqual([id, await box.git(["rev-parse", branch])], ["t1", commit]);
    assert.equal(await box.git(["diff", "--name-only", "main", commit, ":!src"]), `${name}.txt`);
  }

  const [one, two] = homes;
  await box.ok(["task", "drop", "t1"], one);
  await box.ok(["prune", "--older-than", "0s"], one);
  await box.git(["gc", "-q", "--prune=now"]);
  assert.equal(await box.git(["show", `${(await t1(two.env)).branch}:two.txt`]), "x");
  await box.ok(["task", "retry", "t1"], two);
  await box.ok(["task", "run"], two);
  assert.deepEqual(await box.landedFiles(), ["two.txt"]);
});

Deno.test("a t1 whose start was cut short doesn't take up the t1 of another home", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1", ""));
  const [one, two] = ["one", "two"].map((name) => ({ env: { LMCTL_HOME: `${box.home}/${name}` } }));
  const add = (name: string, turn: string, home) =>
    box.ok(["task", "add", box.script(name, { turns: [turn] })], home);
  await add("first", "echo x > first.txt", one);
  box.writeScript(
    `${box.root}/broken/git`,
    `#!/bin/sh\ncase "$*" in *read-tree*|*"worktree add"*) exit 128 ;; esac\nexec ${box.bin}/git "$@"\n`,
  );
  await box.fails(["task", "run"], { env: { ...one.env, PATH: `${box.root}/broken:${box.bin}` } });
  await add("second", "git rm -q src/a.txt; git commit -qm Mine; echo x > src/a.txt; exit 99", two);
  await box.fails(["task", "run"], two);
  await box.ok(["task", "run"], one);
  assert.deepEqual(await box.landedFiles(), ["first.txt"]);
});
