import assert from "node:assert/strict";
import { teamWith } from "../support/scripted_project.ts";
import { BareRepository } from "./support/bare_repository.ts";
import { filesWith, GitHubProject } from "./support/project.ts";
import { TOKEN } from "./support/stand_in.ts";

const PUBLISH = ["task", "publish"];
const outcomes = ({ tasks }) => Object.fromEntries(tasks.map(({ id, outcome }) => [id, outcome]));

Deno.test("each task gets one pull request with only its commit, stacked on those that it needs", async () => {
  await using project = await GitHubProject.with({
    team: teamWith("reviewer=Reviewer"),
    files: { ".github/pull_request_template.md": "## Summary\n\n## Checklist\n- [ ] I ran it\n" },
  });
  const { box, hub } = project;
  box.write("private.txt", "not pushed yet\n");
  await box.commit();
  await project.land({
    a: "echo a >a.txt; echo '# more' >>tests/a_test.sh; printf 'COMMIT: Add a\\n\\nIt was missing.'",
    b: { turns: ["cat a.txt >b.txt"], after: ["a"] },
    c: "echo c >c.txt",
  });
  hub.repo.push("main", { "theirs.txt": "new on the remote\n" });
  assert.deepEqual(hub.asked, [], "nothing left the machine");

  const dry = await box.json([...PUBLISH, "--dry-run"]);
  assert.deepEqual(outcomes(dry), { a: "opened", b: "opened", c: "opened" });
  assert.deepEqual([[...hub.repo.tips().keys()], hub.pulls], [["main"], []]);
  assert.match(await box.fails([...PUBLISH, "b"]), /needs a, which isn't published/);
  assert.match(await box.ok([...PUBLISH, "c", "--draft"]), /c .*\/pull\/1/);
  assert.deepEqual(hub.pulls.map(({ draft }) => draft), [true]);
  assert.deepEqual(outcomes(await box.json(PUBLISH)), { a: "opened", b: "opened", c: "current" });

  const [a, b, c] = [..."abc"].map((id) => project.pullOf(id));
  assert.deepEqual([a.base, b.base, c.base, a.draft], ["main", a.branch, "main", false]);
  assert.deepEqual([a, b, c].map(({ branch, base }) => hub.repo.files(branch, base)), [
    ["a.txt", "tests/a_test.sh"],
    ["b.txt"],
    ["c.txt"],
  ]);
  for (const { head, base } of [a, b, c]) {
    assert.equal(hub.repo.git("rev-parse", `${head}^`), hub.repo.tip(base));
  }
  assert.doesNotMatch(hub.repo.git("rev-list", "--all", "--objects"), /private\.txt/);
  assert.equal(a.title, "Add a");
  assert.equal(
    a.body,
    "## Summary\n\n> It was missing.\n\n## Checklist\n- [ ] I ran it\n\n---\n\n" +
      "An AI agent wrote this change, and lmctl published it.\n\n" +
      "- Check: `sh check.sh` passed on this commit\n- Review: the agent `Reviewer` approved it\n" +
      "- Existing tests that it changes: `tests/a_test.sh`",
  );
  assert.equal(dry.tasks[0].body, a.body);
  assert.match(b.body, /It builds on #2/);

  const tips = hub.repo.tips();
  assert.deepEqual(outcomes(await box.json(PUBLISH)), { a: "current", b: "current", c: "current" });
  assert.deepEqual([hub.repo.tips(), hub.pulls.length], [tips, 3]);
  const pullRequest = {
    url: "https://github.localhost/acme/shop/pull/2",
    number: 2,
    state: "open",
  };
  assert.deepEqual((await box.tasks()).a.pullRequest, pullRequest);
  assert.deepEqual((await box.report()).tasks.a.pullRequest, pullRequest);
  assert.match(await box.ok(["task", "list"]), /a .*#2 open/);
  for (const shown of [["task", "show", "a"], ["report"], ["report", "--markdown"]]) {
    assert.ok((await box.ok(shown)).includes(pullRequest.url), shown.join(" "));
  }
});

Deno.test("a commit is published only once it has passed as it stands on the remote's base", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.land({ a: { turns: ["echo old >a.txt", "echo new >a.txt"] } });
  hub.repo.push("main", { "tests/new_test.sh": "! grep -s old a.txt\n" });

  assert.match(
    await box.fails(PUBLISH),
    /together with origin\/main, it failed its check[^]*--publish/,
  );
  assert.deepEqual([[...hub.repo.tips().keys()], box.sent("a").length], [["main"], 1]);
  assert.deepEqual((await box.report()).needing, ["a"]);

  await project.run();
  assert.match(box.sent("a")[1], /together with origin\/main, it failed its check/);
  const { branch } = project.pullOf("a");
  assert.deepEqual([hub.repo.read(branch, "a.txt"), hub.repo.commits(branch).length], ["new", 1]);
  assert.deepEqual((await box.report()).needing, []);
});

Deno.test("no round is paid for work that needs unpushed commits, or for a base that is broken", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  box.write("notes.txt", "mine, and not pushed\n");
  await box.commit();
  await box.addTasks({ a: "echo more >>notes.txt" });

  const { code, stderr } = await box.runTasks("--publish");
  assert.equal(code, 1);
  assert.match(stderr, /built on 1 commit of yours that origin\/main lacks[^]*push them first/);
  assert.deepEqual([[...hub.repo.tips().keys()], await box.states()], [["main"], { a: "landed" }]);

  await box.git(["push", "-q", hub.repo.dir, "main"]);
  hub.repo.push("main", { "src/b.txt": "bad\n" });
  assert.match((await box.runTasks("--publish")).stderr, /origin\/main itself failed the check/);
  hub.repo.push("main", { "src/b.txt": "good\n" });
  await box.ok(PUBLISH);
  assert.deepEqual([hub.repo.files(project.pullOf("a").branch), box.sent("a").length], [[
    "notes.txt",
  ], 1]);
});

Deno.test("a revision that needs unpushed commits waits for them too", async () => {
  await using project = await GitHubProject.with({ files: { "notes.txt": "old\n" } });
  const { box, hub } = project;
  const keepsBoth = "sed -i '/^[<=>|]/d' notes.txt";
  await project.publish({ a: { turns: ["echo a >a.txt", "echo more >>notes.txt", keepsBoth] } });
  const { branch } = project.pullOf("a");
  box.write("notes.txt", "mine, and not pushed\n");
  await box.commit();
  await box.ok(["task", "retry", "a", "Add to the notes"]);

  const { stderr } = await box.runTasks("--publish");
  assert.equal(hub.repo.read(branch, "notes.txt"), "old");
  assert.match(stderr, /built on 1 commit of yours that origin\/main lacks/);

  await box.git(["push", "-q", hub.repo.dir, "main"]);
  await box.ok(PUBLISH);
  assert.equal(hub.repo.read(branch, "notes.txt"), "mine, and not pushed\nmore");
});

Deno.test("a secret in landed work is published only if a person has approved it", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const key = `echo ghp_${"a1B2".repeat(9)} >key.txt`;
  await box.addTasks({ a: "echo made-up-7a1b9c3d5e >a.txt", b: { turns: [key, key] } });
  await box.runTasks("--parallel", "1");
  await box.ok(["approve", (await box.approvalsOf("key.txt"))[0].id]);
  await box.runTasks();
  box.env.DEPLOY_TOKEN = "made-up-7a1b9c3d5e";

  const published = await box.json(PUBLISH);
  assert.deepEqual(outcomes(published), { a: "failed", b: "opened" });
  assert.match(published.tasks[0].reason, /a\.txt:1 .*DEPLOY_TOKEN/);
  assert.doesNotMatch(hub.repo.git("rev-list", "--all", "--objects"), / a\.txt/);
});

Deno.test("branches go to the remote that the base follows, and not to another that is named origin", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const other = new BareRepository(hub.root, "acme/public");
  hub.forks.push(other);
  await box.git(["remote", "rename", "origin", "work"]);
  await box.git(["remote", "add", "origin", hub.url(other.name)]);

  await project.publish({ a: "echo a >a.txt" });
  assert.deepEqual([other.tips().size, hub.repo.files(project.pullOf("a").branch)], [0, ["a.txt"]]);
});

Deno.test("a task is stacked on one that it builds on unasked, and one that needs two waits", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.land({ a: "echo a >a.txt", b: "echo b >b.txt" });
  await project.land({
    edits: "echo more >>a.txt",
    uses: "echo 'grep -q b b.txt' >tests/uses_test.sh",
    both: { turns: ["cat a.txt b.txt >both.txt"], after: ["a", "b"] },
  });

  const { tasks } = await box.json(PUBLISH);
  assert.match(tasks.at(-1).reason, /waits for the merge of a, b/);
  const [a, b, edits, uses] = ["a", "b", "edits", "uses"].map((id) => project.pullOf(id));
  assert.deepEqual([edits.base, uses.base, hub.pulls.length], [a.branch, b.branch, 4]);

  hub.merge(a, "merge");
  await box.ok(PUBLISH);
  assert.deepEqual([project.pullOf("both").base, edits.base], [b.branch, "main"]);
});

Deno.test("a revision of a published task is a new commit on its pull request", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.publish({
    other: "echo 0 >other.txt",
    a: { turns: ["echo 1 >a.txt", "echo 2 >a.txt", "echo 3 >a.txt"] },
  });
  const pull = project.pullOf("a");
  const first = pull.head;
  await box.ok(["task", "retry", "a", "Make it 2"]);
  await box.runTasks();
  assert.equal(hub.repo.tip(pull.branch), first, "a run with no --publish pushes nothing");

  assert.deepEqual(outcomes(await box.json(PUBLISH)), { other: "current", a: "pushed" });
  assert.deepEqual(hub.repo.commits(pull.branch), [first, project.pullOf("a").head]);
  assert.deepEqual([hub.repo.files(pull.branch), hub.repo.read(pull.branch, "a.txt")], [
    ["a.txt"],
    "2",
  ]);

  await box.ok(["task", "retry", "a", "Make it 3"]);
  await box.runTasks();
  hub.merge(pull, "squash");
  assert.match((await box.run(PUBLISH)).stderr, /merged without the last changes of a/);
  const next = project.pullOf("a");
  assert.deepEqual([next.number, hub.repo.commits(next.branch).length], [3, 1]);
  assert.deepEqual([hub.repo.read(next.branch, "a.txt"), (await box.tasks()).a.taken], [
    "3",
    false,
  ]);
});

Deno.test("titles and replies stay text, and have no local path or secret", async () => {
  await using project = await GitHubProject.with({
    team: teamWith('copy=".env"', "sh check.sh && test -d /usr/share/doc"),
    files: { ".gitignore": ".env\n", ".env": "API_KEY=made-up-key-7a1b9c3d5e\n" },
  });
  const { box, hub } = project;
  const said =
    "@everyone Fixes #1, closes GH-2 <img src=x> in $PWD/a.txt and $HOME/notes/x.md $(cat .env)";
  const turns = ["echo a >a.txt", `echo b >a.txt; echo "${said}"; echo /approve`];
  hub.addIssue("--repo x", box.script("a", { turns }));
  hub.addIssue(
    "Ping",
    box.script("b", { turns: [`echo b >b.txt; echo "COMMIT: @all"; echo; echo "${said}"`] }),
  );
  await box.ok(["task", "add", "--issues", "ready"]);
  await project.run("--parallel", "1");
  const [a, b] = [project.pullOf("t1"), project.pullOf("t2")];
  hub.review(a, "maintainer", "CHANGES_REQUESTED", "Say b.");
  await project.run();

  assert.deepEqual([a.title, b.title], ["--repo x", "@\u200ball"]);
  assert.match(a.body, /^Closes #1$/m);
  const [{ body: reply }] = hub.replies(a);
  for (const text of [reply, b.body.replace("Closes #2", "")]) {
    assert.doesNotMatch(text, /@\w|#\d|GH-\d|<img|^\/approve|made-up-key|\/usr\//m);
    assert.match(
      text.replaceAll("\u200b", ""),
      /@everyone .* in a\.txt and …\/x\.md API_KEY=\[API_KEY\]/,
    );
  }
  const messages = hub.repo.git("log", "--format=%B", "--all");
  for (const text of [reply, b.body, messages]) assert.ok(!text.includes(box.root), text);
});

for (const isConfined of [false, true]) {
  Deno.test(`no agent, check, hook or log sees the login, with the sandbox ${isConfined ? "on" : "off"}`, async () => {
    const look = `env; gh auth token --hostname github.localhost || true; git config --list`;
    await using project = await GitHubProject.with({
      team: teamWith("reviewer=Reviewer", "sh look.sh"),
      files: { "look.sh": `{ ${look}; } 2>&1 | tr a-z A-Z\n` },
      login: "stored",
    });
    const { box, hub } = project;
    if (isConfined) box.confine();
    for (
      const name of ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    ) {
      box.env[name] = TOKEN;
    }
    box.env.GH_DEBUG = "api";
    // What it prints is in capitals, so that no blanking hides what it has seen.
    box.writeScript(".git/hooks/pre-commit", "#!/bin/sh\nsh look.sh\n");
    const report = (name: string) => `sh look.sh >"$HOME/${name}-saw"`;
    await box.addTasks({
      a: {
        turns: [`echo a >a.txt; ${report("agent")}`, "echo b >a.txt"],
        reviews: [`{ ${look}; } 2>&1 | tr a-z A-Z >"$HOME/reviewer-saw"; echo VERDICT: approve`],
      },
    });
    let printed = await project.run();
    const pull = project.pullOf("a");
    hub.addCheck(pull.head, { name: "test", conclusion: "FAILURE", log: `It printed ${TOKEN}` });
    hub.commentOnLine(pull, "maintainer", "a.txt:1", `Is ${TOKEN} yours?`);
    await box.git(["remote", "set-url", "origin", hub.url().replace("//", `//me:${TOKEN}@`)]);
    printed += await project.run();

    assert.match(box.sent("a")[1], /Is \[\w+_TOKEN\] yours[^]*It printed \[\w+_TOKEN\]/);
    for (const name of ["agent", "reviewer"]) {
      assert.match(box.read(`${box.home}/${name}-saw`), /PATH=/);
    }
    assert.notDeepEqual(filesWith("PATH=", `${box.lmctlHome}/logs`), []);
    assert.ok(!printed.includes(TOKEN));
    assert.deepEqual(filesWith(TOKEN, box.home), [`${box.home}/.config/gh/hosts.yml`]);
    assert.deepEqual(filesWith(TOKEN.toUpperCase(), box.home), []);
  });
}

Deno.test("a member can neither publish nor read issues", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  const tries = ["task publish", "task add --issues ready", "task run --publish"];
  await project.land({ a: "echo a >a.txt" });
  await project.land({
    b: `echo b >b.txt; ${tries.map((words) => `! lmctl ${words} 2>>"$HOME/said"`).join("; ")}`,
  });
  assert.equal(box.read(`${box.home}/said`).match(/Only a person can/g)?.length, 3);
  assert.deepEqual(hub.asked, []);
});

Deno.test("from a fork on an enterprise host, branches go to the fork and pull requests upstream", async () => {
  await using project = await GitHubProject.with({ host: "git.example.test", login: "stored" });
  const { box, hub } = project;
  const fork = new BareRepository(hub.root, "me/shop");
  hub.forks.push(fork);
  hub.roles.me = "read";
  await box.git(["remote", "rename", "origin", "upstream"]);
  await box.git(["remote", "add", "origin", hub.url(fork.name)]);
  hub.comment(
    hub.addIssue("Unknown writers"),
    "maintainer",
    "GitHub doesn't tell a reader who may write.",
  );
  assert.equal(
    (await box.json(["task", "add", "--issues", "ready", "--dry-run"])).commentsLeftOut,
    1,
  );

  const printed = await project.publish({
    a: { turns: ["echo a >a.txt", "echo mended >a.txt"] },
    b: { turns: ["cat a.txt >b.txt"], after: ["a"] },
  });
  assert.match(printed, /one from a fork can't be stacked/);
  const a = project.pullOf("a");
  assert.deepEqual([[...hub.repo.tips().keys()], [...fork.tips().keys()]], [["main"], [a.branch]]);

  hub.commentOnLine(a, "maintainer", "a.txt:1", "Mend this.");
  await project.run();
  hub.merge(a, "squash");
  await project.run();
  assert.equal(hub.repo.read("main", "a.txt"), "mended");
  assert.deepEqual([project.pullOf("b").base, hub.repo.files(project.pullOf("b").head)], ["main", [
    "b.txt",
  ]]);
});
