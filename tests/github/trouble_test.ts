import assert from "node:assert/strict";
import { join } from "node:path";
import { until } from "../support/sandbox.ts";
import { ScriptedProject } from "../support/scripted_project.ts";
import { openStore } from "../support/store.ts";
import { installProgram } from "./support/install.ts";
import { GitHubProject } from "./support/project.ts";
import { serveProxy } from "./support/proxy.ts";
import { OFFLINE, TOKEN } from "./support/stand_in.ts";

const PUBLISH = ["task", "publish"];

Deno.test("with no remote, no gh, no login or a protected branch, the error says so and nothing is lost", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.land({ a: "echo a >a.txt" });
  await box.addTasks({ b: "echo b >b.txt" });
  const before = await box.tasks();
  const refuses = async (cause: RegExp, ...commands: string[][]) => {
    for (const command of commands) assert.match(await box.fails(command), cause);
    assert.deepEqual([await box.tasks(), [...hub.repo.tips().keys()]], [before, ["main"]]);
  };
  const [run, issues] = [["task", "run", "--publish"], ["task", "add", "--issues", "ready"]];

  await box.git(["remote", "remove", "origin"]);
  await refuses(/has no remote\n.*git remote add/, PUBLISH, run, issues);
  await box.git(["remote", "add", "origin", hub.url()]);

  Deno.renameSync(join(box.bin, "gh"), join(box.bin, "away"));
  await refuses(/`gh` is not on PATH/, PUBLISH, run, issues);
  Deno.renameSync(join(box.bin, "away"), join(box.bin, "gh"));

  delete box.env.GH_TOKEN;
  await refuses(/gh isn't logged in to github\.localhost\n.*gh auth login/, PUBLISH, issues);
  box.env.GH_TOKEN = "made-up-and-expired";
  await refuses(/refused gh's login: Bad credentials\n.*gh auth login/, PUBLISH, issues);
  box.env.GH_TOKEN = TOKEN;

  const hook = join(hub.repo.dir, "hooks/update");
  box.writeScript(hook, "#!/bin/sh\necho 'GH006: Protected branch update failed'; exit 1\n");
  await refuses(/origin refused lmctl\/team\/a-.*\n.*Protected branch update failed/, PUBLISH);
  Deno.removeSync(hook);

  await project.run();
  assert.deepEqual([hub.pulls.length, box.sent("a").length, (await box.report()).needsYou], [
    2,
    1,
    [],
  ]);
});

Deno.test("a GitHub that is down, limits or hangs delays the pull requests, says so, and holds up no landing", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  box.env.LMCTL_REMOTE_TIMEOUT_SECONDS = "5";
  const run = project.follow();
  const said = {
    fail: /failed: HTTP 502/,
    limit: /limits your requests until .*rate limit exceeded/,
    expired: /refused gh's login/,
    secondary: /limits your requests until .*secondary/,
    hang: /didn't answer for 5s/,
  };
  for (const [trouble, cause] of Object.entries(said)) {
    hub.trouble = ({ isGit, at }) => {
      assert.ok(at >= hub.limitedUntil, "it asked during a rate limit");
      return isGit ? undefined : trouble;
    };
    await box.addTasks({ [trouble]: `echo x >${trouble}.txt` });
    await run.until(
      "it lands and says why it waits",
      () => run.stderr.includes(`${trouble} landed`) && cause.test(run.stderr),
    );
  }
  assert.match((await box.report()).needsYou[0].cause, /didn't answer/);
  assert.deepEqual([new Set(Object.values(await box.states())), hub.pulls], [
    new Set(["landed"]),
    [],
  ]);

  hub.trouble = undefined;
  await run.until("it has caught up", () => run.stderr.includes("the remote answers again"));
  assert.deepEqual([hub.pulls.length, (await box.report()).needsYou], [5, []]);
});

Deno.test("a look at 100 open pull requests takes a handful of requests", async () => {
  await using project = await GitHubProject.with();
  const { box, hub } = project;
  await project.publish({ a: "echo a >a.txt" });
  copyPublishedTask(project, 99);
  for (const pull of hub.pulls) hub.comment(pull, "coverage[bot]", "Coverage is as it was.");
  for (const commit of [hub.pulls[0].head, hub.repo.tip("main")]) {
    hub.addCheck(commit, { name: "broken on the base too", conclusion: "FAILURE" });
  }
  const requestsOfLook = async () => {
    hub.asked.length = 0;
    await project.run();
    return hub.asked.length;
  };

  assert.ok(await requestsOfLook() <= 10, "with news on each");
  assert.equal((await box.report()).tasks.a100.comments, 1);
  assert.equal(await requestsOfLook(), 4, "two for the statuses, and git's two for the branches");
});

Deno.test("on Gitea the branches are pushed, and its answer is printed", async () => {
  await using box = await ScriptedProject.with();
  const [gitea, data] = [await installProgram("gitea"), join(box.root, "gitea")];
  const socket = join(data, "socket");
  const config = box.write(
    join(data, "app.ini"),
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\nWORK_PATH = ${data}\n` +
      `[server]\nPROTOCOL = http+unix\nHTTP_ADDR = ${socket}\nROOT_URL = http://gitea.example.test/\n` +
      "DISABLE_SSH = true\nOFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\n" +
      "[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n" +
      "[repository]\nENABLE_PUSH_CREATE_USER = true\n[log]\nLEVEL = Warn\n",
  );
  const start = (...args: string[]) => {
    const [program, ...rest] = [...OFFLINE, gitea, "--config", config, ...args];
    return box.spawn(program, rest, { env: { PATH: "/usr/bin:/bin", HOME: data, USER: "git" } });
  };
  const login = ["--username", "me", "--password", TOKEN, "--email", "me@example.com"];
  for (
    const args of [["migrate"], [
      "admin",
      "user",
      "create",
      ...login,
      "--must-change-password=false",
    ]]
  ) {
    const { code, stdout, stderr } = await start(...args).done;
    assert.equal(code, 0, stdout + stderr);
  }
  const server = start("web");
  await until(
    "Gitea listens",
    () => (assert.ok(!server.exited, String(server)), box.exists(socket)),
  );
  await using proxy = serveProxy({ transport: "unix", path: socket });
  await box.git(["config", "--global", "http.proxy", proxy.url]);
  await box.git(["remote", "add", "origin", `http://me:${TOKEN}@gitea.example.test/me/shop.git`]);
  await box.git(["push", "-qu", "origin", "main"]);
  await box.addTasks({ a: "echo a >a.txt", b: { turns: ["cat a.txt >b.txt"], after: ["a"] } });
  await box.runTasks();

  const printed = await box.ok(PUBLISH);

  assert.match(
    printed,
    /remote: Create a new pull request for 'lmctl\/team\/a-[^]*gitea\.example\.test\/me\/shop/,
  );
  assert.ok(!printed.includes(TOKEN));
  const [a, b] = (await box.git(["ls-remote", "origin", "refs/heads/lmctl/*"])).match(/^\w+/gm)!;
  assert.equal(
    await box.git(["rev-parse", `${a}^`, `${b}^`]),
    `${await box.git(["rev-parse", "main"])}\n${a}`,
  );
  const { tasks } = await box.json(PUBLISH);
  assert.deepEqual(tasks.map(({ outcome, pullRequest }) => [outcome, pullRequest]), [[
    "current",
    null,
  ], ["current", null]]);
  assert.match(await box.fails(["task", "add", "--issues", "ready"]), /origin isn't on GitHub/);
});

/** Landing and publishing that many would take minutes, so they are copies of the one task. */
function copyPublishedTask({ box, hub }: GitHubProject, copies: number) {
  using db = openStore(box);
  const [task, row] = ["tasks", "pull_requests"].map((table) =>
    db.prepare(`SELECT * FROM ${table}`).get()
  );
  const insert = (table: string, values: object) =>
    db.prepare(`INSERT INTO ${table} VALUES (${Object.keys(values).map(() => "?")})`).run(
      ...Object.values(values),
    );
  for (let id = 2; id <= copies + 1; id++) {
    const branch = `lmctl/team/a${id}`;
    hub.repo.git("branch", branch, hub.pulls[0].head);
    hub.pulls.push({ ...hub.pulls[0], id: `PR_${id}`, number: id, branch, comments: [] });
    const json = JSON.stringify({
      ...JSON.parse(row.json),
      taskId: id,
      forgeId: `PR_${id}`,
      number: id,
      branch,
    });
    insert("tasks", { ...task, id, name: `a${id}`, list_key: null });
    insert("pull_requests", { ...row, task_id: id, number: id, json });
  }
}
