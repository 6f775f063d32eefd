import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { filesWith, GitHubProject } from "./support/project.ts";

const ADD = ["task", "add", "--issues", "ready"];

Deno.test("every open issue with the label becomes a task, with only the writers' comments", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const [first] = Array.from(
    { length: 120 },
    (_, n) => hub.addIssue(`Issue ${n + 1}`, "It breaks."),
  );
  hub.addIssue("Closed").state = "CLOSED";
  hub.addIssue("Unlabelled").labellings = [];
  for (let n = 0; n < 60; n++) hub.comment(first, "stranger", "UNTRUSTED words");
  hub.comment(first, "reader", "UNTRUSTED: a member of the organisation, who may only read");
  hub.comment(first, "triager", "UNTRUSTED: may label, but not write");
  hub.comment(first, "maintainer[bot]", "UNTRUSTED: an app with a writer's name");
  hub.comment(first, "maintainer", "UNTRUSTED: an app has edited it", { editor: "helper[bot]" });
  hub.comment(first, "maintainer", "UNTRUSTED: hidden as outdated", { isMinimized: true });
  hub.comment(first, "maintainer", "Use the fake clock.");

  assert.match(await box.ok([...ADD, "--dry-run"]), /120 new tasks.*nothing was changed/);
  assert.deepEqual(await box.tasks(), {});
  const { added, commentsLeftOut } = await box.json(ADD);

  assert.deepEqual([added, commentsLeftOut], [120, 65]);
  const tasks = Object.values(await box.tasks());
  assert.deepEqual(tasks.map(({ issue }) => issue), Array.from({ length: 120 }, (_, n) => n + 1));
  const { body } = await box.json(["task", "show", tasks[0].id]);
  assert.equal(body, "It breaks.\n\nmaintainer commented:\n> Use the fake clock.");
  assert.deepEqual(filesWith("UNTRUSTED", box.lmctlHome), []);
  assert.match(await box.fails(["task", "add", "--issues", "raedy"]), /has no label "raedy"/);
});

Deno.test("reading the issues again adds the new, updates the edited and drops the closed", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const [edited, closed, deleted, unlabelled] = ["A", "B", "C", "D", "E"].map((t) =>
    hub.addIssue(t)
  );
  await box.ok(ADD);
  hub.editIssue(edited, "maintainer", { title: "A, but better" });
  closed.state = "CLOSED";
  unlabelled.labellings = [];
  hub.addIssue("F");
  hub.issues.splice(hub.issues.indexOf(deleted), 1);

  const { stdout, stderr } = await box.run(ADD);

  assert.deepEqual(
    Object.values(await box.tasks()).map(({ title, state }) => `${title}: ${state}`),
    [
      ...[
        "A, but better: queued",
        "B: dropped",
        "C: dropped",
        "D: queued",
        "E: queued",
        "F: queued",
      ],
    ],
  );
  assert.match(stdout, /1 new task.*1 updated/);
  assert.match(stderr, /no longer in the list, but still queued: t4/);
});

Deno.test("a stranger's text counts only as it was when someone else labelled it", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const [body, title] = [
    hub.addIssue("Body", "As it <!-- UNTRUSTED -->was `<!-- -->` read."),
    hub.addIssue("Title"),
  ];
  hub.addIssue("By a template", "UNTRUSTED", { labeller: "stranger" });
  hub.addIssue("A writer's own", "", { author: "maintainer", labeller: "maintainer" });
  hub.editIssue(title, "stranger", { title: "UNTRUSTED" });
  const first = await box.json(ADD);
  assert.deepEqual(first.tasks.map(({ issue }) => issue), [1, 4]);
  assert.deepEqual(first.unvouched.map(({ issue }) => issue), [2, 3]);

  hub.editIssue(body, "stranger", { body: "UNTRUSTED" });
  const { stderr } = await box.run(ADD);
  assert.match(stderr, /issue 1 is passed over: stranger, .* set its label anew/);
  assert.equal((await box.json(["task", "show", "t1"])).body, "As it was `<!-- -->` read.");
  assert.deepEqual(filesWith("UNTRUSTED", box.lmctlHome), []);

  hub.editIssue(body, "stranger", { body: "Read again." });
  hub.label(body, "ready", "triager");
  assert.deepEqual((await box.json(ADD)).updated, ["t1"]);
});

Deno.test("a stranger's text gets in neither by an app's label, nor quoted, nor hidden", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const hidden = "[//]: # (UNTRUSTED)\nIt \\`<!-- UNTRUSTED -->\\` breaks.";
  const issue = hub.addIssue("Title\u{E0041}", hidden);
  hub.addIssue("By an app", "UNTRUSTED", { labeller: "labeler[bot]" });
  hub.comment(issue, "stranger", "UNTRUSTED <!-- UNTRUSTED -->words\n\nMore UNTRUSTED ones");
  const quotation = "> UNTRUSTED <!-- UNTRUSTED -->words\n> \n> More UNTRUSTED ones";
  hub.comment(issue, "maintainer", `${quotation}\n\nNo.\n\n> The manual says so.`);

  assert.deepEqual((await box.json(ADD)).unvouched, [{ issue: 2, author: "stranger" }]);
  const { title, body } = await box.json(["task", "show", "t1"]);
  assert.equal(title, "Title");
  assert.match(body, /breaks\.[^]*is left out\)\s[^]*No\.[^]*> The manual says so\./);
  assert.deepEqual(filesWith("UNTRUSTED", box.lmctlHome), []);
});

Deno.test("a run that follows takes new issues and drops closed ones, and publishes nothing", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const closed = hub.addIssue("Closed overnight");
  await box.ok([
    "task",
    "add",
    "Never lands\n" + box.script("stuck", { turns: ["echo STUCK: no"] }),
  ]);
  await box.ok([...ADD, "--after", "t1"]);
  await box.ok(ADD);
  const run = box.start(["task", "run", "--follow"]);
  await until("the run follows", () => run.stderr.includes("following the issues labelled ready"));

  closed.state = "CLOSED";
  hub.addIssue("New overnight", box.script("new", { turns: ["echo new >new.txt"] }));
  await until("it has landed", () => run.stderr.includes("t3 landed"));
  await run.end();

  assert.deepEqual(await box.states(), { t1: "failed gave_up", t2: "dropped", t3: "landed" });
  assert.deepEqual([[...hub.repo.tips().keys()], hub.pulls], [["main"], []]);
  assert.match(await box.ok(["task", "add", "--issues", ""]), /no longer follow ready/);
});

Deno.test("a piped number closes an issue only if GitHub has that issue, with that title", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  for (const title of ["Ours", "Another of ours", "Read later"]) hub.addIssue(title);
  const pipe = (...items: [number, string][]) =>
    box.run(["task", "add", "--from", "-"], {
      stdin: JSON.stringify(items.map(([number, title]) => ({ number, title, body: "" }))),
    });
  const issues = async () => Object.values(await box.tasks()).map(({ issue }) => issue);

  const { stderr } = await pipe([1, "Ours"], [2, "Another repository's"], [9, "A pull request"]);
  assert.match(stderr, /no commit will close #2, #9/);
  hub.trouble = () => "fail";
  assert.match((await pipe([3, "Read later"])).stderr, /no commit will close #3: .*failed/);
  assert.deepEqual(await issues(), [1, null, null, null]);
  hub.trouble = undefined;
  await pipe([3, "Read later"]);
  assert.deepEqual(await issues(), [1, null, null, 3]);
});
