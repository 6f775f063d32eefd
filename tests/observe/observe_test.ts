import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { byMcp, byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

function assertFits(text: string) {
  for (const line of text.split("\n")) assert.ok(line.length <= 80, `too wide: ${line}`);
}

Deno.test("health gives every state, exits 0, wakes nobody and fits 80 columns", async () => {
  await using box = await StandIn.seeded(`${STAND_IN_TEAM}_MEMBER_ alias=Reviewer provider=mock\n`);
  box.edit("team.lmctl", /$/, "_MEMBER_ alias=New provider=mock\n");
  await box.run(["chat", "Mock", "!fail auth_required"]);
  box.start(["chat", "Lead", byShell("chat", "Coder", "%hold work")]);
  await box.cli.reached("work");

  const { members } = await box.json(["health", "team.lmctl"]);
  assert.deepEqual(members.map(({ state }: { state: string }) => state), [
    "waiting",
    "working",
    "failed",
    "idle",
    "unseeded",
  ]);
  assert.deepEqual([members[0].waitingFor, members[0].contextTokens, members[0].model], [
    ["Coder"],
    100,
    "claude-opus-5",
  ]);
  const { messages, contextTokens, messagesSinceCommit, uncommittedFiles } = members[3];
  assert.deepEqual([messages, contextTokens, messagesSinceCommit, uncommittedFiles], [
    1,
    null,
    null,
    null,
  ]);
  const text = await box.ok(["health"]);
  assert.match(text, /^Reviewer +idle +mock-1 +1 +n\/a /m);
  assert.match(
    text,
    /Lead: waiting for Coder\nMock: last turn failed \(auth_required\): mock: [^]*New: no session yet/,
  );
  assertFits(text);
  assert.equal(box.cli.calls().length, 2);

  const status = await box.ok(["status"]);
  assert.match(status, /Running\n {2}team\.lmctl:Lead .*chat, pid \d+\n {2}└ team\.lmctl:Coder/);
  assertFits(status);
});

Deno.test("watching a member never makes it busy", async () => {
  await using box = await Sandbox.seeded();
  let watching = true;
  const watchers = [["health"], ["status"], ["tail", "Lead"]].map(async (args) => {
    while (watching) await box.ok(args);
  });
  const replies = await box.ok(["chat", "Coder", "!ask Lead !say ok\n".repeat(100)]).finally(() =>
    watching = false
  );
  await Promise.all(watchers);
  assert.equal(replies, Array(100).fill("ok").join("\n"));
});

Deno.test("many messages since the last commit, with uncommitted files, earn the hint spinning?", async () => {
  await using box = await Sandbox.seeded();
  const commit = async () => {
    await box.git(["add", "."]);
    await box.git(["commit", "-qm", "work"]);
  };
  const coder = async () => {
    const [{ messagesSinceCommit, uncommittedFiles, hints }] =
      (await box.json(["health", "team.lmctl", "Coder"])).members;
    return [messagesSinceCommit, uncommittedFiles, hints];
  };
  await box.git(["init", "-q"]);
  await commit();
  await box.ok(["chat", "Lead", "!ask Coder !say thinking\n".repeat(10)]);
  assert.deepEqual(await coder(), [10, 0, []]);
  await box.ok(["chat", "Coder", "!write src/a.txt x\n!write src/b.txt y"]);
  assert.deepEqual(await coder(), [11, 2, ["spinning?"]]);
  assert.match(
    await box.ok(["health"]),
    /Coder: spinning\? 11 messages since the last commit, and 2 uncommitted files/,
  );
  await commit();
  assert.deepEqual(await coder(), [0, 0, []]);
});

Deno.test("a nearly full context earns a hint to refresh, which refreshing clears", async () => {
  await using box = await StandIn.seeded();
  const message = { model: "claude-haiku-4-5", usage: { input_tokens: 180_000 } };
  const lines = [{ type: "assistant", message }, { type: "result", is_error: false, result: "ok" }];
  await box.ok(["chat", "Coder", lines.map((line) => `%print ${JSON.stringify(line)}`).join("\n")]);
  assert.match(
    await box.ok(["health", "Coder"]),
    /180k 90%[^]*nearly full[^]*`lmctl refresh team\.lmctl:Coder`/,
  );
  await box.ok(["refresh", "Coder"]);
  assert.deepEqual((await box.json(["health", "Coder"])).members[0].hints, []);
});

Deno.test("tail shows the last turns with their sender, steps, reply and failure", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Lead", "!ask Coder !write a.txt x"]);
  await box.run(["chat", "Coder", "!fail model_unavailable"]);
  const text = await box.ok(["tail", "Coder", "-n", "2"]);
  assert.match(
    text,
    /^\S+ {2}Lead → Coder {2}chat\n> .*\n> !write a\.txt x\n· write a\.txt\n {2}wrote a\.txt\n✓ .*mock-1\n\n/,
  );
  assert.match(text, /operator → Coder {2}chat\n> !fail model_unavailable\n✗ model_unavailable: /);
  assert.equal((await box.json(["health", "Coder"])).members[0].messages, 2);
});

Deno.test("tail --watch shows a running turn as it goes, and each thing once", async () => {
  await using box = await StandIn.seeded();
  const tail = box.start(["tail", "Lead", "-n1", "--watch"]);
  await until("it has started", () => tail.stdout.includes("seed"));
  const step = {
    type: "assistant",
    message: { content: [{ type: "tool_use", name: "Bash", input: { command: "npm test" } }] },
  };
  box.cli.script(`%print ${JSON.stringify(step)}`, "%hold work", "%say all green");
  const chat = box.start(["chat", "Lead", "run the tests"]);
  await until("the step shows", () => tail.stdout.includes("· Bash npm test"));
  assert.doesNotMatch(tail.stdout, /all green/);
  box.cli.open("work");
  await chat.done;
  await until("the end shows", () => /all green\n✓/.test(tail.stdout));
  const { code, stdout, stderr } = await tail.end("SIGINT");
  assert.deepEqual([code, stderr, stdout.match(/run the tests|npm test/g)], [130, "", [
    "run the tests",
    "npm test",
  ]]);
});

Deno.test("tail shows turns made in the provider's own interface, and ls lists its sessions", async () => {
  await using box = await StandIn.seeded();
  const row = (type: string, content: string, at: number) =>
    JSON.stringify({
      type,
      cwd: box.dir,
      timestamp: new Date(at).toISOString(),
      message: { content },
    });
  const [seed] = (await box.json(["tail", "Lead"])).turns;
  const [during, later] = [Date.parse(seed.startedAt) + 1, Date.parse(seed.endedAt) + 1];
  const rows = [
    row("user", "the seed", during),
    row("assistant", "ack", during),
    row("user", "typed by hand", later),
    row("assistant", "typed back", later),
  ];
  box.write(
    `${box.home}/.claude/projects/${box.dir.replace(/[^a-zA-Z0-9]/g, "-")}/${
      box.sessionOf("Lead")
    }.jsonl`,
    rows.join("\n"),
  );
  const { turns } = await box.json(["tail", "Lead"]);
  assert.deepEqual(turns.map(({ kind, replyText }: Record<string, string>) => [kind, replyText]), [[
    "seed",
    "ok",
  ], ["terminal", "typed back"]]);

  box.write("pasted.lmctl", await box.ok(["ls"]));
  assert.deepEqual((await box.json(["lint", "pasted.lmctl"])).diagnostics, []);
  await box.ok(["chat", "pasted.lmctl:claude-1", "hi"]);
  assert.equal(box.cli.calls()[0].session, box.sessionOf("Lead", "team.lmctl"));
});

Deno.test("inside a turn, status is that member's view, and the tools administer the team", async () => {
  await using box = await StandIn.seeded();
  await box.seed("other.lmctl", "_MEMBER_ alias=Stranger provider=mock\n");
  assert.match(await box.ok(["status"]), /other\.lmctl/);
  assert.doesNotMatch(await box.ok(["status", "--since", "0s"]), /other\.lmctl/);
  const { stdout } = JSON.parse(await box.ok(["chat", "team.lmctl:Lead", byShell("status")]));
  assert.match(stdout, /^You are team\.lmctl:Lead\./);
  assert.doesNotMatch(stdout, /other\.lmctl/);
  const tools = byMcp(["health", { alias: "Mock" }], ["tail", { member: "Coder", n: 1 }]);
  const [health, tail] = JSON.parse(await box.ok(["chat", "team.lmctl:Lead", tools]));
  assert.match(health.content[0].text, /^MEMBER.*\nMock +idle.*$/);
  assert.match(tail.content[0].text, /operator → Coder {2}seed/);
});

Deno.test("diagnose shows the installed CLIs against the tested versions, and the store", async () => {
  await using box = await StandIn.seeded();
  const text = await box.ok(["diagnose"]);
  assert.match(text, /^claude +9\.9\.9 +\d+\.\d+\.\d+ +not the tested version$/m);
  assert.match(text, /^codex +no /m);
  assert.match(text, /Store: ~\/\.lmctl\/teams\.db\n.*3 turns, 3 messages, integrity ok/);
});

Deno.test("a teamfile= line has the health of the Lead that it stands for", async () => {
  await using box = await StandIn.seeded();
  box.write(
    "top/top.lmctl",
    "_MEMBER_ alias=Dev teamfile=../team.lmctl\n_MEMBER_ alias=Lost teamfile=no.lmctl\n",
  );
  await box.cli.occupy("Lead");
  const [dev, lost] = (await box.json(["health", "top/top.lmctl"])).members;
  assert.partialDeepStrictEqual(dev, { alias: "Dev", state: "working", provider: "claude" });
  assert.partialDeepStrictEqual(lost, { alias: "Lost", provider: null });
});

Deno.test("status and cost fit 80 columns with long names and paths", async () => {
  await using box = new Sandbox();
  box.env.LMCTL_MAILBOX_QUEUE_ENABLED = "true";
  const file = "services/payments-gateway/teams/backend/payments-backend.lmctl";
  await box.seed(file, TEAM.replace("Coder", "SeniorBackendEngineer"));
  await box.seed("z.lmctl", "_MEMBER_ alias=Solo provider=mock\n");
  await box.ok(["chat", `${file}:Lead`, "!spend 2\n!ask SeniorBackendEngineer !ask Lead hi"]);
  const [status, cost] = [await box.ok(["status"]), await box.ok(["cost"])];
  assertFits(status);
  assertFits(cost);
  assert.match(status, /backend\.lmctl\n {4}3 idle [^]*:Lead\n {4}1 message, stalled/);
  assert.match(
    cost,
    /backend\.lmctl\n {2}Lead +2 .*\$2\.00\n.*\n.*\nz\.lmctl\n {2}Solo +1 .*\ntotal/,
  );
});

Deno.test("diagnose fails if the store is damaged", async () => {
  await using box = await Sandbox.seeded();
  const db = new DatabaseSync(`${box.lmctlHome}/teams.db`);
  db.exec("CREATE TABLE t (n CHECK (n > 0)); PRAGMA ignore_check_constraints = 1");
  db.exec("INSERT INTO t VALUES (0)");
  db.close();
  const { code, stdout } = await box.run(["diagnose"]);
  assert.equal(code, 1);
  assert.match(stdout, /integrity CHECK constraint failed/);
});
