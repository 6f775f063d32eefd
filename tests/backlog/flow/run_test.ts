import assert from "node:assert/strict";
import { ROOT, Sandbox, TEAM, until } from "../../support/sandbox.ts";
import { flowArgs, planOf, statesOf } from "./plans.ts";

Deno.test("the example plan runs offline, in a new folder that is printed", async () => {
  await using box = new Sandbox();
  const out = await box.ok(["o", "flow", "mock", "--plan", `${ROOT}/examples/plan.json`]);
  assert.match(out, /o4 +reviewer +done +[\d.]+s +\$0\.00\n\n4 of 4 ops done/);
  const folder = out.match(/^Flow in ~(\/\.lmctl\/flows\/.*)/)[1];
  assert.equal(box.read(`${box.home}${folder}/reviewer/o4.md`), "Cancellation is missing\n");
});

Deno.test("an op gets the replies and folders of those before it, with lines intact", async () => {
  await using box = new Sandbox();
  const plan = planOf(["o1", "a", "!say one\n!say   two"], ["o2", "b", "line 1\n line 2", "o1"], [
    "o3",
    "a",
    "!turns\n!write run/a/notes.md mine\n!write run/a/o3.md also mine",
  ]);
  await box.ok([...flowArgs(box, plan), "--with-synthesis"]);
  const echo = box.read("run/b/o2.md");
  assert.ok(echo.includes(`${box.path("run/a")}/:\none\ntwo\n`), echo);
  assert.ok(echo.endsWith("\nline 1\n line 2\n"));
  assert.match(box.read("run/a/o3.md"), /^2\n/);
  assert.equal(box.read("run/.earlier/1/a/o3.md"), "also mine\n");
  assert.match(box.read("run/synthesis.md"), /reply to op o1.*reply to op o3/s);
});

Deno.test("a failed op skips only its dependents", async () => {
  await using box = new Sandbox();
  const plan = planOf(
    ["grandchild", "c", "!write ran yes", "child", "other"],
    ["bad", "a", "!fail provider_error"],
    ["child", "b", "!write ran yes", "bad"],
    ["other", "a", "!say fine"],
    ["last", "b", "!spend 0.25", "other"],
  );
  const { code, stdout } = await box.run([...flowArgs(box, plan), "--retries", "1", "--json"]);
  const summary = JSON.parse(stdout.trimEnd().split("\n").at(-1));
  assert.deepEqual(statesOf(summary), {
    grandchild: "skipped",
    bad: "failed",
    child: "skipped",
    other: "done",
    last: "done",
  });
  assert.deepEqual([code, summary.ops[1].turns, summary.costUsd], [1, 2, 0.25]);
  assert.ok(!box.exists("ran"));
});

Deno.test("an op doesn't wait for ops that it doesn't come after", async () => {
  await using box = new Sandbox();
  const plan = planOf(["slow", "a", "!sleep 600"], ["o1", "b", "x"], ["o2", "c", "x", "o1"]);
  const summary = box.json(flowArgs(box, plan));
  await until("o2 is done", () => box.exists("run/c/o2.md"));
  await box.ok(["stop", "run/flow.lmctl:a"]);
  assert.deepEqual(statesOf(await summary), { slow: "interrupted", o1: "done", o2: "done" });
});

Deno.test("--max-concurrent 1 runs one op at a time", async () => {
  await using box = new Sandbox();
  const plan = planOf(["o1", "a", "!sleep 0.1"], ["o2", "b", "!sleep 0.1"]);
  const out = await box.ok([...flowArgs(box, plan), "--max-concurrent", "1", "--json"]);
  const events = out.split("\n").map((line) => JSON.parse(line)).filter((e) => e.event === "op");
  assert.deepEqual(events.map((e) => `${e.id} ${e.state}`), [
    "o1 running",
    "o1 done",
    "o2 running",
    "o2 done",
  ]);
});

Deno.test("a throttled op waits and tries again without any retries", async () => {
  await using box = new Sandbox();
  const args = flowArgs(box, planOf(["o1", "a", "!fail upstream_throttled"]));
  const flow = box.start(args);
  await until("it was throttled twice", () => flow.stderr.match(/waiting: trying/g)?.length >= 2);
  assert.equal((await flow.end("SIGINT")).code, 130);
});

Deno.test("a budget stops a flow, and holds on a resume until a new one is given", async () => {
  await using box = new Sandbox();
  const plan = planOf(["o1", "a", "!spend 1"], ["o2", "b", "!spend 1", "o1"], [
    "o3",
    "a",
    "x",
    "o2",
  ]);
  assert.match(await box.fails([...flowArgs(box, plan), "--budget", "1"]), /budget_exceeded/);
  assert.match(await box.fails(["flow", "--resume", "run"]), /--budget of \$1\.00 is reached/);
  const capped = await box.json(["flow", "--resume", "run", "--budget", "9", "--max-turns", "1"]);
  assert.deepEqual(statesOf(capped), { o1: "done", o2: "done", o3: "failed" });
});

Deno.test("an agent's access is held to its own and to --access", async () => {
  await using box = await Sandbox.seeded(TEAM);
  const plan = planOf(["o1", "Coder", "!write x.txt no\n!turns"]);
  plan.agents[0].access = "full";
  assert.match(await box.fails(flowArgs(box, plan)), /"full" exceeds --access edit/);
  plan.agents[0].access = "read";
  for (const who of ["mock", "team.lmctl"]) await box.ok(flowArgs(box, plan, who));
  assert.ok(!box.exists("x.txt"));
  assert.match(box.read("run/Coder/o1.md"), /^denied.*\n2\n$/);
  assert.equal(await box.ok(["chat", "team.lmctl:Coder", "!write x.txt yes"]), "wrote x.txt");
  const stranger = flowArgs(box, planOf(["o1", "Codr", "x"]), "team.lmctl");
  assert.match(await box.fails(stranger), /members are Lead, Coder, Reviewer/);
});

Deno.test("a link in place of an agent's folder is neither granted nor written", async () => {
  await using box = new Sandbox();
  Deno.mkdirSync(box.path("run"));
  Deno.symlinkSync(box.home, box.path("run/a"));
  assert.match(await box.fails(flowArgs(box, planOf(["o1", "a", "x"]))), /a link leads/);
  assert.ok(!box.exists(`${box.home}/o1.md`));
});

Deno.test("with an inbox, ops get their mail and post their results, run after run", async () => {
  await using box = new Sandbox();
  await box.ok(["team", "create", "docs", "-m", "b"]);
  await box.ok(["team", "send", "first\n second", "-t", "docs", "--to", "b"]);
  const args = flowArgs(box, planOf(["o1", "a", "!say found"], ["o2", "b", "echo", "o1"]));
  const attached = await box.ok([...args, "--team-attach", "docs"]);
  assert.match(attached, /^Team 'docs' attached \(\w{12}, 1 prior msgs\)$/m);
  assert.match(box.read("run/b/o2.md"), /from _cli:\nfirst\n second\n/);
  assert.equal(await box.ok(["team", "receive", "-t", "docs", "--as", "b"]), "No new messages.");
  const { members, messages } = await box.json(["team", "show", "docs"]);
  assert.deepEqual(members, ["b", "a"]);
  assert.deepEqual(messages.slice(1).map((m) => `${m.from} ${m.from_op} ${m.to}`), [
    "a o1 *",
    "b o2 *",
  ]);
  assert.match(await box.ok([...args, "--team-attach", "docs"]), /3 prior msgs/);

  for (const _ of [1, 2]) await box.ok([...args, "--team-mode"]);
  const { teams } = await box.json(["team", "list"]);
  assert.deepEqual(teams.map((t) => `${t.name} ${t.messageCount}`), ["flow 2", "flow 2", "docs 5"]);
  await box.fails([...args, "--team-mode", "--team-attach", "docs"], { code: 2 });
});

Deno.test("with --worktrees an op starts from the work before it, and a conflict is named", async () => {
  await using box = new Sandbox();
  await box.git(["init"]);
  await box.git(["commit", "--allow-empty", "-m", "start"]);
  const plan = planOf(
    ["o1", "a", "!write a.txt one"],
    ["o2", "b", "!write b.txt two"],
    ["o3", "c", "!write c.txt three", "o1", "o2"],
    ["o4", "d", "!write a.txt other"],
    ["o5", "e", "x", "o1", "o4"],
  );
  assert.match(
    await box.fails([...flowArgs(box, plan), "--worktrees"]),
    /o5.*conflicts that aren't resolved yet, in a\.txt/,
  );
  assert.ok(!box.exists("a.txt"));
  await box.ok(["merge", "run/flow.lmctl:c"]);
  assert.deepEqual(["a.txt", "b.txt", "c.txt"].map((f) => box.read(f)), [
    "one\n",
    "two\n",
    "three\n",
  ]);
});
