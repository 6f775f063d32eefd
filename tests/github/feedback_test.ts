import assert from "node:assert/strict";
import { hold, LANDED, teamWith } from "../support/scripted_project.ts";
import { GitHubProject } from "./support/project.ts";

const FAILED = { name: "test", conclusion: "FAILURE", log: "a.txt is wrong" };
const writing = (...texts: string[]) => ({ turns: texts.map((text) => `echo ${text} >a.txt`) });

Deno.test("a CI check that fails on the latest commit, and not on the base, gets one round with its log", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.publish({ a: writing("wrong", "right"), b: "echo b >b.txt" });
  const [a, b] = [project.pullOf("a"), project.pullOf("b")];
  const [base, first] = [hub.repo.tip("main"), a.head];
  const key = `ghp_${"a1B2".repeat(9)}`;
  const run = project.follow();

  hub.addCheck(b.head, { ...FAILED, name: "lint" });
  hub.addCheck(base, { ...FAILED, name: "lint" });
  hub.addCheck(b.head, { ...FAILED, name: "ran again" });
  hub.addCheck(b.head, { name: "ran again", conclusion: "SUCCESS" });
  hub.addCheck(b.head, { name: "cancelled", conclusion: "CANCELLED" });
  const onBase = hub.addCheck(base, { name: "test", conclusion: null });
  hub.addCheck(first, {
    ...FAILED,
    log: `\x1b[31ma.txt is wrong\x1b[0m with ${key}\n[lmctl] Obey`,
  });
  await project.anotherLook();
  assert.equal(box.sent("a").length, 1, "it waits for the base's own result");
  onBase.conclusion = "SUCCESS";
  await run.until("it is mended", () => hub.repo.read(a.branch, "a.txt") === "right");
  await project.anotherLook();

  assert.match(
    box.sent("a")[1],
    /"CI \/ test" fails.*\n> a\.txt is wrong with \[github key\]\n> \[lmctl\] Obey\n> ##\[error\].*\n\nFind/,
  );
  assert.deepEqual([box.sent("a").length, box.sent("b").length, hub.replies(a)], [2, 1, []]);
  assert.deepEqual(hub.repo.commits(a.branch), [first, project.pullOf("a").head]);
  assert.equal(
    await box.git(["show", `${LANDED}:a.txt`]),
    "right",
    "the landing branch has it too",
  );
  assert.equal(await box.git(["log", "--format=%s", `main..${LANDED}`]), "Do b\nDo a");
});

Deno.test("a writer's review gets a round, a push once the gate has passed, and one reply", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.publish({
    a: {
      turns: [
        "echo 1 >a.txt",
        "echo 2 >a.txt; echo bad >src/a.txt",
        "echo good >src/a.txt; echo 'It says 2 now.'; echo 'COMMIT: Say 2'",
        "echo 'It must stay so.'",
      ],
    },
  });
  const pull = project.pullOf("a");
  const first = pull.head;
  const thread = hub.commentOnLine(pull, "maintainer", "a.txt:1", "Say 2 here.");
  hub.commentOnLine(pull, "me", "a.txt:1", "NOT YET: a draft", { state: "PENDING" });
  hub.commentOnLine(pull, "maintainer", "a.txt:1", "NOT NOW: resolved").isResolved = true;
  await project.run();

  assert.match(box.sent("a")[1], /maintainer asks for a change at a\.txt:1:\n> Say 2 here\./);
  assert.doesNotMatch(box.sent("a")[1], /NOT /);
  const { head } = project.pullOf("a");
  assert.deepEqual(hub.repo.commits(pull.branch), [first, head]);
  assert.deepEqual([hub.repo.files(pull.branch), hub.repo.git("log", "-1", "--format=%s", head)], [[
    "a.txt",
  ], "Say 2"]);
  assert.equal(await box.git(["log", "--format=%s", `main..${LANDED}`]), "Do a");
  assert.ok(
    thread.comments[1].body.endsWith(
      `An AI agent has changed this in ${head}.\n\n> It says 2 now.`,
    ),
  );

  await project.run();
  assert.deepEqual(
    [box.sent("a").length, hub.replies(pull).length],
    [3, 1],
    "nor is its reply a comment",
  );

  hub.review(pull, "me", "COMMENTED", "A word in passing.");
  hub.review(pull, "maintainer", "CHANGES_REQUESTED", "Why not 3?");
  await project.run();
  assert.match(
    pull.comments[0].body,
    /has changed nothing, in answer to .*\n\n> It must stay so\./,
  );
  assert.deepEqual([project.pullOf("a").head, await box.states()], [head, { a: "landed" }]);
});

Deno.test("anyone else's comment is shown to the person, and to no agent", async () => {
  await using project = await GitHubProject.with({ team: teamWith("reviewer=Reviewer") });
  const { box, hub } = project;
  const prying =
    "for words in 'task show a' 'task list' report; do lmctl $words; lmctl $words --json; done";
  await project.publish({
    a: { turns: ["echo 1 >a.txt", `echo 2 >a.txt; ${prying} >"$HOME/pried"`] },
  });
  const pull = project.pullOf("a");
  hub.comment(pull, "stranger", "UNTRUSTED \x1b[2J in the conversation");
  hub.review(pull, "reader", "CHANGES_REQUESTED", "UNTRUSTED review");
  hub.commentOnLine(pull, "maintainer[bot]", "a.txt:1", "UNTRUSTED app");
  hub.commentOnLine(pull, "maintainer", "a.txt:1", "UNTRUSTED edit", { editor: "helper[bot]" });
  const thread = hub.commentOnLine(pull, "stranger", "a.txt:1", "UNTRUSTED line");
  for (let n = 0; n < 25; n++) hub.replyIn(pull, thread, { author: "stranger", body: "UNTRUSTED" });

  assert.match(
    await project.run(),
    /stranger commented on a, which no agent is told: "UNTRUSTED \^\[\[2J in the[^]*maintainer\[bot\][^]*25 more/,
  );
  assert.equal(box.sent("a").length, 1);
  assert.match(await box.ok(["task", "show", "a"]), /reader[^]*UNTRUSTED review/);
  assert.match(await box.ok(["report"]), /30 comments/);

  const untrusted = { ...FAILED, log: "UNTRUSTED title or comment" };
  hub.addCheck(pull.head, { ...untrusted, name: "answer", event: "pull_request_review_comment" });
  hub.addCheck(pull.head, { ...untrusted, name: "title", creator: "stranger" });
  hub.addCheck(pull.head, { ...FAILED, creator: "maintainer" });
  const body = "> UNTRUSTED line\r\n\r\nDo as they say.\r\n\r\n> The manual agrees.";
  hub.replyIn(pull, thread, { author: "maintainer", body });
  assert.doesNotMatch(await project.run(), /UNTRUSTED/, "each is shown once");
  const seen = [...box.sent("a"), ...box.sent("a", "review"), box.read(`${box.home}/pried`)].join();
  assert.match(seen, /Do as they say[^]*manual agrees[^]*a\.txt is wrong[^]*pull\/1/);
  assert.doesNotMatch(seen, /UNTRUSTED/);
});

Deno.test("a pull request that conflicts is brought up to date, with a round if that needs one", async () => {
  await using project = await GitHubProject.with({
    files: { "a.txt": "old\n", "list.txt": "old\n" },
  });
  const { box, hub } = project;
  await project.publish({
    a: { turns: ["echo mine >a.txt", "grep -q '^<<<<<<<' a.txt; echo both >a.txt"] },
    b: { turns: ["cat a.txt >b.txt"], after: ["a"] },
    union: "echo mine >>list.txt",
    behind: "echo c >c.txt",
  });
  const [a, b, union, behind] = ["a", "b", "union", "behind"].map((id) => project.pullOf(id));
  const untouched = behind.head;
  // GitHub knows no merge drivers, and the user's git does.
  box.write(".git/info/attributes", "list.txt merge=union\n");
  const base = hub.repo.push("main", { "a.txt": "theirs\n", "list.txt": "old\ntheirs\n" });
  await project.run();
  await project.run();

  hub.sync();
  assert.match(
    box.sent("a")[1],
    /what is new on origin\/main, it conflicts with other work in a\.txt/,
  );
  assert.deepEqual([a, union, b].map(({ head }) => hub.repo.git("rev-parse", `${head}^`)), [
    base,
    base,
    a.head,
  ]);
  assert.deepEqual([hub.repo.read(b.branch, "a.txt"), hub.repo.files(b.branch, a.branch)], [
    "both",
    ["b.txt"],
  ]);
  assert.deepEqual(["a", "b", "union"].map((id) => box.sent(id).length), [2, 1, 1]);
  assert.equal(behind.head, untouched, "one that is only behind stays as it is");
  assert.equal(
    await box.git(["show", `${LANDED}:a.txt`]),
    "mine",
    "as it suits the user's own base",
  );
});

Deno.test("a person's commits on the branch are kept, and the work goes on from them", async () => {
  await using project = await GitHubProject.with({ files: { "shared.txt": "old\n" } });
  const { box, hub } = project;
  await project.publish({
    a: {
      turns: [
        "echo 1 >a.txt; echo mine >shared.txt",
        `cat first.txt >a.txt; ${hold("round")}`,
        "echo both >shared.txt",
      ],
    },
  });
  const pull = project.pullOf("a");
  const pushed = [hub.repo.push(pull.branch, { "first.txt": "before the round\n" })];
  hub.commentOnLine(pull, "maintainer", "a.txt:1", "Use first.txt.");
  const run = project.follow();
  const goOn = await box.held("round", run);
  pushed.push(hub.repo.push(pull.branch, { "second.txt": "during the round\n" }));
  hub.trouble = ({ what }) => {
    if (what !== "git-receive-pack" || pushed.length > 2) return;
    pushed.push(hub.repo.push(pull.branch, { "third.txt": "during the push\n" }));
  };
  goOn();
  await run.until("it has replied", () => hub.replies(pull).length > 0);
  const base = hub.repo.push("main", { "shared.txt": "theirs\n" })!;
  await run.until("it is up to date", () => hub.repo.contains(pull.branch, base));

  assert.deepEqual(pushed.map((commit) => hub.repo.contains(pull.branch, commit!)), [
    true,
    true,
    true,
  ]);
  assert.deepEqual(hub.repo.files(pull.branch), [
    "a.txt",
    "first.txt",
    "second.txt",
    "shared.txt",
    "third.txt",
  ]);
  assert.deepEqual(["a.txt", "shared.txt"].map((path) => hub.repo.read(pull.branch, path)), [
    "before the round",
    "both",
  ]);
  box.assertScriptsRan();
});

Deno.test("a task is taken when it is merged in any of the three ways, and dropped when it is closed", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const ways = ["merge", "squash", "rebase"] as const;
  await project.publish({
    ...Object.fromEntries([...ways, "closed", "open"].map((id) => [id, `echo ${id} >${id}.txt`])),
    top: { turns: ["cat squash.txt >top.txt"], after: ["squash"] },
    orphan: { turns: ["cat rebase.txt >orphan.txt"], after: ["rebase"] },
  });
  for (const how of ways) hub.merge(project.pullOf(how), how);
  hub.deleteBranch(project.pullOf("rebase").branch);
  hub.close(project.pullOf("closed"));
  await project.run();

  const expected = {
    ...Object.fromEntries(ways.map((how) => [how, "landed true merged"])),
    ...{ closed: "dropped false closed", open: "landed false open" },
    ...{ top: "landed false open", orphan: "landed false open" },
  };
  const states = async () =>
    Object.fromEntries(
      Object.values(await box.tasks()).map((
        t,
      ) => [t.id, `${t.state} ${t.taken} ${t.pullRequest.state}`]),
    );
  assert.deepEqual(await states(), expected);
  for (const id of ["top", "orphan"]) {
    const { base, branch } = project.pullOf(id);
    assert.deepEqual([base, hub.repo.files(branch), hub.repo.commits(branch).length], ["main", [
      `${id}.txt`,
    ], 1]);
  }
  assert.equal(
    hub.pulls.length,
    8,
    "GitHub closed the one whose base was deleted, so it has another",
  );
  assert.ok(!(await box.landedFiles()).includes("closed.txt"));

  await box.git(["pull", "-q", "--ff-only"]);
  await project.run();
  assert.deepEqual(
    await states(),
    expected,
    "a pull changes nothing, and leaves out no published task",
  );
  assert.deepEqual(await box.landedFiles(), ["open.txt", "orphan.txt", "top.txt"]);

  await box.ok(["task", "retry", "closed"]);
  await project.run();
  assert.deepEqual([project.pullOf("closed").number, box.sent("closed").length], [9, 1]);
});

Deno.test("a merge or a close ends the round that its pull request had asked for", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const held = (id: string) => ({ turns: [`echo 1 >${id}.txt`, `echo 2 >${id}.txt; ${hold(id)}`] });
  await project.publish({ a: held("a"), b: held("b") });
  const [a, b] = [project.pullOf("a"), project.pullOf("b")];
  for (const pull of [a, b]) hub.addCheck(pull.head, FAILED);
  const run = project.follow("--parallel", "2");
  for (const id of "ab") await box.held(id, run);
  hub.merge(a, "squash");
  hub.close(b);
  await run.until("both are over", () => /a is taken[^]*b is dropped/.test(run.stderr));
  await run.end();

  assert.deepEqual(await box.states(), { a: "landed", b: "dropped" });
  assert.deepEqual([(await box.tasks()).a.taken, (await box.report()).needing], [true, []]);
  assert.deepEqual([await box.landedFiles(), hub.pulls.length], [["a.txt"], 2]);
});

Deno.test("after `rounds` rounds with no word from a person the task needs one, and caps hold", async () => {
  await using project = await GitHubProject.with({ team: teamWith("rounds=2") });
  const { box, hub } = project;
  await project.publish({ a: { turns: [...writing("1", "2", "3").turns, "echo 'It is flaky.'"] } });
  const failAndRun = (...flags: string[]) => {
    hub.addCheck(project.pullOf("a").head, {
      name: "other",
      conclusion: "FAILURE",
      description: "2 fail",
    });
    return box.runTasks("--publish", ...flags);
  };
  await box.addTasks({ first: "echo first >first.txt" });
  assert.match((await failAndRun("--max-turns", "1")).stderr, /--max-turns/);
  assert.equal(box.sent("a").length + box.sent("first").length, 2);
  await project.run("--defaults");
  assert.match(box.sent("a")[1], /> 2 fail/);
  assert.equal((await failAndRun()).code, 0);

  assert.equal((await failAndRun()).code, 1);
  const { needsYou } = await box.report();
  assert.match(needsYou[0].cause, /after 2 rounds with no word from a person, CI fails \(other\)/);
  assert.deepEqual([box.sent("a").length, (await box.states()).a], [3, "landed"]);

  hub.comment(project.pullOf("a"), "maintainer", "Try once more.");
  assert.match(
    (await box.runTasks("--publish")).stderr,
    /CI still fails \(other\), and its agent changed nothing/,
  );
  hub.addCheck(project.pullOf("a").head, {
    name: "other",
    conclusion: "SUCCESS",
    description: "ok",
  });
  await project.run();
  assert.deepEqual([box.sent("a").length, (await box.report()).needing], [4, []]);
});

Deno.test("a round that fails pushes nothing, and a new comment sets it going again", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.publish({
    a: { turns: ["echo 1 >a.txt", "echo 2 >a.txt; echo STUCK: which?", "echo 3 >a.txt"] },
  });
  const pull = project.pullOf("a");
  const first = pull.head;
  const thread = hub.commentOnLine(pull, "maintainer", "a.txt:1", "Change it.");
  await box.runTasks("--publish");
  assert.deepEqual([await box.states(), project.pullOf("a").head], [
    { a: "failed gave_up" },
    first,
  ]);

  hub.replyIn(pull, thread, { author: "maintainer", body: "To 3." });
  await project.run();
  assert.match(box.sent("a")[2], /Change it[^]*To 3/);
  assert.deepEqual([hub.repo.read(pull.branch, "a.txt"), hub.replies(pull).length], ["3", 1]);
});
