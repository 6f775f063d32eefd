import assert from "node:assert/strict";
import { openStore } from "../../../support/store.ts";
import { LANDED, ScriptedProject } from "../../../support/scripted_project.ts";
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

Deno.test("what was merged, squashed or cherry-picked is taken, whatever was changed since", async () => {
  await using box = await morningAfter("a b");
  await squash(box, "All of last night");
  await box.git(["rm", "-q", "a.txt"]);
  await commitFile(box, "b.txt", "mine\n");
  assert.equal(await fates(box), "a:taken b:taken");
  await night(box, "c");
  assert.equal(await onBranch(box), "c");
  assert.equal(await box.git(["diff", "--name-only", "main", LANDED]), "c.txt");

  await box.git(["merge", "-q", "--no-ff", "--no-edit", LANDED]);
  await night(box, "d");
  await box.git(["cherry-pick", LANDED]);
  box.write("d.txt", "mine\n");
  await box.git(["commit", "-qa", "--amend", "--no-edit"]);
  await box.git(["branch", "-qD", LANDED]);
  await collectGarbage(box);
  assert.equal(await fates(box), "a:taken b:taken c:taken d:taken");
  assert.match(await box.ok(["task", "diff", "a"]), /\+a$/);
});

Deno.test("a merge that is undone has taken nothing, and left nothing out", async () => {
  await using box = await morningAfter("a b");
  await box.git(["merge", "-q", `${LANDED}^`]);
  assert.equal(await fates(box), "a:taken b:landed");
  await box.git(["reset", "-q", "--hard", "HEAD^"]);
  await night(box);
  assert.equal(await fates(box), "a:landed b:landed");
  assert.equal(await onBranch(box), "a b");
});

Deno.test("tasks that were left out leave when the next run starts, and one retry brings them back", async () => {
  await using box = await morningAfter("a b c d");
  await box.git(["cherry-pick", `${LANDED}~2`]);
  assert.equal(await fates(box), "a:landed b:taken c:landed d:landed");
  assert.match(await box.ok(["task", "list"]), /left out when you took b/);
  assert.match(await box.ok(["task", "retry", "d"]), /d stays on/);
  assert.doesNotMatch(await box.ok(["report"]), /git merge/, "that would bring a and c too");

  const { stderr } = await night(box, "e");
  assert.match(stderr, /a, c are dropped: left out when you took b[^]*`lmctl task retry a c`/);
  assert.equal(await onBranch(box), "d e");
  assert.match(await box.ok(["report"]), /left out when you took b[^]*lmctl task retry a c$/m);

  await collectGarbage(box);
  assert.deepEqual((await box.json(["report", "--since", "0s"])).dropped[0].tasks, ["a", "c"]);
  await box.ok(["task", "retry", "a", "c"]);
  await night(box);
  assert.equal(await onBranch(box), "d e a c");
  assert.deepEqual([box.sent("a").length, box.sent("c").length], [1, 1]);
});

Deno.test("a published task isn't left out, and one that was merged elsewhere waits for the base", async () => {
  await using box = await morningAfter("a b c");
  box.query(
    `INSERT INTO pull_requests (task_id, state, json)
     SELECT id, 'unopened', json_object('state', 'unopened', 'head', landing_commit) FROM tasks WHERE name = 'b'`,
  );
  box.query("UPDATE tasks SET taken = 1 WHERE name = 'c'");
  await box.git(["merge", "-q", `${LANDED}~2`]);
  await night(box);
  assert.equal(await fates(box), "a:taken b:landed c:taken");
  assert.equal(await onBranch(box), "b c");
  await box.git(["cherry-pick", LANDED]);
  await night(box);
  assert.equal(await onBranch(box), "b");
});

Deno.test("a task that landed after the others were taken isn't left out", async () => {
  await using box = await morningAfter("a");
  await box.addTasks({ b: `${adds("b")}; git -C ${box.dir} merge -q ${LANDED}` });
  await night(box);
  await night(box, "c");
  assert.equal(await fates(box), "a:taken b:landed c:landed");
  assert.equal(await onBranch(box), "b c");
});

Deno.test("landed tasks stay in the report until they are taken or dropped", async () => {
  await using box = await morningAfter("a b c");
  await box.git(["merge", "-q", `${LANDED}~2`]);
  await box.ok(["task", "drop", "c"]);
  using db = openStore(box);
  db.exec("UPDATE tasks SET ended_at = ended_at - 3 * 24 * 3600 * 1000");
  assert.deepEqual(Object.keys((await box.report()).tasks), ["b"]);
});

Deno.test("a branch that was rewound or deleted drops its tasks, and blocks those after them", async () => {
  await using box = await morningAfter("a b");
  await box.addTasks({ c: { turns: [adds("c")], after: ["b"] } });
  await box.git(["branch", "-qf", LANDED, `${LANDED}^`]);
  assert.match((await box.runTasks()).stderr, /b is dropped: .* was rewound/);
  assert.equal(await fates(box), "a:landed b:dropped c:blocked");
  assert.equal(box.sent("c").length, 0);

  await box.git(["branch", "-qD", LANDED]);
  await collectGarbage(box);
  assert.equal((await box.tasks()).a.reason, `${LANDED} was deleted`);
  await box.ok(["prune", "--older-than", "0s"]);
  await box.ok(["task", "retry", "a", "b"]);
  await night(box);
  assert.equal(await onBranch(box), "a b c");
  assert.deepEqual([box.sent("a").length, box.sent("b").length], [1, 1]);
});

Deno.test("a waiting task that conflicts with the base is queued to resolve that, and the rest go on", async () => {
  await using box = await morningAfter({
    a: { turns: ["echo good a > src/a.txt", "echo good both > src/a.txt"] },
    b: { turns: [adds("b")], after: ["a"] },
    c: adds("c"),
  });
  await commitFile(box, "src/a.txt", "good, mine\n");
  assert.match(
    (await night(box, {}, "--rounds", "1")).stderr,
    /a is queued: .*conflicts in src\/a.txt/,
  );
  assert.equal(await onBranch(box), "c a b");
  assert.equal(await box.git(["show", `${LANDED}:src/a.txt`]), "good both");
  assert.match(box.sent("a")[1], /conflicts with other work in src\/a.txt/);
  assert.equal(box.sent("b").length, 1);
});

Deno.test("a base that fails the check is no task's fault, and leaves the branch as it is", async () => {
  await using box = await morningAfter("a");
  const tip = await box.git(["rev-parse", LANDED]);
  await commitFile(box, "src/b.txt", "bad\n");
  assert.match(await box.fails(["task", "run"]), /the base of .* failed the check[^]*b is broken/);
  assert.equal(await box.git(["rev-parse", LANDED]), tip);
  assert.equal(await fates(box), "a:landed");
});

Deno.test("the base is remembered, and a run asks for it if HEAD has other commits", async () => {
  await using box = await morningAfter("a");
  await box.git(["switch", "-qc", "wip"]);
  await commitFile(box, "wip.txt", "half\n");
  await box.addTasks({ b: adds("b") });
  assert.match(
    await box.fails(["task", "run"]),
    /base is main, but wip[^]*--base main.*--base wip/,
  );
  assert.match(await box.fails(["task", "run", "--base=--nope"]), /no such branch or commit/);
  assert.match(
    await box.fails(["task", "run", "--into=--force"], { code: 1 }),
    /can't be the name of a branch/,
  );
  await box.fails(["task", "run", "--defaults"]);
  assert.equal(box.sent("b").length, 0);

  assert.match((await night(box, {}, "--base", "wip")).stderr, /based on wip/);
  assert.equal(await onBranch(box), "wip.txt a b");
  await box.git(["branch", "-q", "--set-upstream-to", "wip", "main"]);
  const { stderr } = await night(box, {}, "--base", "main");
  assert.match(stderr, /warning: main is 1 commit behind wip/);
  assert.equal(await onBranch(box), "a b");
  await night(box);
});

Deno.test("a branch of the person's that has been pushed isn't rewritten", async () => {
  await using box = await ScriptedProject.with();
  await box.git(["switch", "-qc", "develop"]);
  await commitFile(box, "theirs.txt", "shared\n");
  await box.git(["update-ref", "refs/remotes/origin/develop", "HEAD"]);
  await box.git(["switch", "-q", "main"]);
  await commitFile(box, "base.txt", "new\n");
  await box.addTasks({ a: adds("a") });
  assert.match(
    await box.fails(["task", "run", "--into", "develop"]),
    /rewrite what origin\/develop has/,
  );
  await night(box, {}, "--into", LANDED, "--base", "develop");
  assert.equal(await onBranch(box, "origin/develop"), "a");
});

Deno.test("what the person did on the branch is kept, and a rebuild has no merge commit", async () => {
  await using box = await morningAfter("a b");
  await commitFile(box, "base.txt", "new\n");
  await onTheBranch(box, async () => {
    box.write("b.txt", "amended\n");
    await box.git(["commit", "-qa", "--amend", "--no-edit"]);
    await commitFile(box, "mine.txt", "mine\n");
    await box.git(["merge", "-q", "--no-commit", "main"]);
    await commitFile(box, "merged.txt", "while merging\n");
  });
  await commitFile(box, "base.txt", "newer\n");
  await night(box, "c");
  assert.equal(await onBranch(box), "a b mine.txt merged.txt c");
  assert.equal(await box.git(["rev-list", "--merges", LANDED]), "");
  assert.equal(await box.git(["show", `${LANDED}:b.txt`]), "amended");
  assert.equal(await box.git(["log", "-1", "--format=%an", `${LANDED}~2`]), "Owner");

  await onTheBranch(box, () => commitFile(box, "a.txt", "better\n", "Improve a"));
  const tip = await box.git(["rev-parse", LANDED]);
  assert.match(
    await box.fails(["task", "drop", "a"]),
    /your commit .*Improve a.* a.txt, without a/,
  );
  assert.equal(await box.git(["rev-parse", LANDED]), tip);
  assert.equal(await fates(box), "a:landed b:landed c:landed");
});

/** Merges main into the branch, with these texts for the files that conflict, or any others. */
function resolveMerge(box: ScriptedProject, files: Record<string, string>) {
  return onTheBranch(box, async () => {
    await assert.rejects(box.git(["merge", "-q", "main"]));
    for (const [file, text] of Object.entries(files)) box.write(file, text);
    await box.git(["add", "-A"]);
    await box.git(["commit", "-qm", "Merge"]);
  });
}

Deno.test("conflicts that the person resolved in a merge stay resolved, each in its own task's commit", async () => {
  await using box = await morningAfter("a b c d");
  for (const name of ["a", "c", "d"]) await commitFile(box, `${name}.txt`, "mine\n");
  const resolved = { "a.txt": "mine\na\n", "c.txt": "mine\nc\n", "d.txt": "mine\n" };
  await resolveMerge(box, { ...resolved, "more.txt": "more\n" });
  const tree = await box.git(["rev-parse", `${LANDED}^{tree}`]);
  await night(box);
  assert.equal(await box.git(["rev-parse", `${LANDED}^{tree}`]), tree);
  assert.equal(await onBranch(box), "a b c Merge");
  assert.equal(await fates(box), "a:landed b:landed c:landed d:unchanged");
  assert.deepEqual([box.sent("a").length, box.sent("c").length], [1, 1]);
  await box.ok(["task", "drop", "a"]);
  assert.deepEqual(await box.landedFiles(), ["b.txt", "c.txt", "more.txt"]);
});

Deno.test("a resolution that several commits share moves nothing, until they are taken", async () => {
  await using box = await morningAfter({
    a: adds("a"),
    b: { turns: ["echo b >> a.txt"], after: ["a"] },
  });
  await commitFile(box, "a.txt", "mine\n");
  await resolveMerge(box, { "a.txt": "mine\na\nb\n" });
  const tip = await box.git(["rev-parse", LANDED]);
  assert.match(await box.fails(["task", "run"]), /your merge \w+ resolved .* a.txt[^]*git rebase/);
  assert.equal(await box.git(["rev-parse", LANDED]), tip);
  await squash(box);
  await commitFile(box, "a.txt", "later\n");
  await night(box);
  assert.deepEqual([await fates(box), await onBranch(box)], ["a:taken b:taken", ""]);
});

Deno.test("a task whose commit git has collected comes back with its own message", async () => {
  await using box = await morningAfter("a");
  await box.git(["branch", "-qD", LANDED]);
  await collectGarbage(box);
  await box.ok(["task", "retry", "a"]);
  await night(box);
  assert.match(await box.git(["log", "-1", "--format=%B", LANDED]), /^Do a\n\nTask: a\n/);
  assert.equal(box.sent("a").length, 1);
});

Deno.test("an agent can't have another task taken by giving its trailer", async () => {
  await using box = await morningAfter("a");
  const forge = `git -C ${box.dir} log -1 --format=%B ${LANDED} | grep Task-Id`;
  await night(box, { b: `${adds("b")}; echo "COMMIT: Do b"; echo; ${forge}` });
  await box.git(["cherry-pick", LANDED]);
  assert.equal(await fates(box), "a:landed b:taken");

  box.edit("team.lmctl", "provider=claude", "provider=claude worktree=yes");
  await box.commit();
  await box.ok(["seed"]);
  await box.turn(
    "Coder",
    "own",
    `${adds("own")}; git add .; git commit -qm Own -m "$(${forge.replace(LANDED, `${LANDED}^`)})"`,
  );
  await box.ok(["merge", "Coder"]);
  assert.equal(box.read("own.txt"), "own\n");
  assert.equal(await fates(box), "a:landed b:taken");
});

Deno.test("a git that fails drops no task, and a run or a drop then fails too", async () => {
  await using box = await morningAfter("a");
  const ref = `.git/refs/heads/${LANDED}`;
  const tip = box.read(ref);
  box.write(ref, "garbage\n");
  const { stdout, stderr } = await box.run(["task", "list"]);
  assert.match(stdout, /1 landed/);
  assert.match(stderr, /git rev-parse failed/);
  assert.match(await box.fails(["task", "drop", "a"]), /git rev-parse failed/);
  assert.match(await box.fails(["task", "run"]), /git .* failed/);
  box.write(ref, `${"1".repeat(40)}\n`);
  assert.match((await box.run(["task", "list"])).stderr, /missing object/);
  box.write(ref, tip);
  assert.equal(await fates(box), "a:landed");
});

Deno.test("a branch with the merges and the trailers of an earlier release is taken up whole", async () => {
  await using box = await morningAfter("a b c");
  await box.git(["switch", "-qC", LANDED, "main"]);
  await box.git(["switch", "-q", "main"]);
  using db = openStore(box);
  for (const name of ["a", "b", "c"]) {
    await onTheBranch(box, async () => {
      await box.git(["merge", "-q", "-m", `Bring ${LANDED} up to date`, "main"]);
      await commitFile(box, `${name}.txt`, `${name}\n`, `Do ${name}\n\nTask: ${name}\nTeam: team`);
    });
    db.prepare(
      `UPDATE tasks SET landing_commit = ?, base_commit = ?, candidate = NULL, branch = NULL,
         base_at_landing = NULL, ended_at = ? WHERE name = ?`,
    ).run(
      ...(await box.git(["rev-parse", LANDED, `${LANDED}^`])).split("\n"),
      Date.now() + (name === "a" ? -5000 : 5000),
      name,
    );
    if (name === "a") await squash(box, "The first night");
    else {await box.git(["rm", "-q", "a.txt", "--ignore-unmatch"]).then(() =>
        commitFile(box, "base.txt", name)
      );}
  }
  db.exec("UPDATE landing_branches SET base_ref = 'HEAD', built_on = NULL, seen_json = NULL");
  await night(box);
  assert.equal(await fates(box), "a:taken b:landed c:landed");
  assert.equal(await onBranch(box), "b c");
  assert.equal(await box.git(["diff", "--name-only", "main", LANDED]), "b.txt\nc.txt");
  assert.match(
    await box.git(["log", "-1", "--format=%(trailers)", LANDED]),
    /^Task: c\nTeam: team\nTask-Id: \w+-1$/,
  );
});
