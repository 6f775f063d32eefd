import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Repository } from "../support/repository.ts";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

const CAPS: [string, string[], Record<string, string>, RegExp][] = [
  ["--budget", ["--budget", "1"], {}, /--budget of \$1\.00 is reached: \$1\.\d+ spent/],
  ["--max-turns", ["--max-turns", "4"], {}, /--max-turns 4 is reached: 4 turns ran/],
  [
    "a daily cap",
    [],
    { LMCTL_DAILY_BUDGET_USD: "1" },
    /daily_budget_usd of \$1\.00 is reached: \$1\.\d+ spent/,
  ],
];

async function twoTeams(provider: string, env: Record<string, string>) {
  const box = new Sandbox();
  const cli = new StandIn(box);
  Object.assign(box.env, env);
  for (const name of ["a", "b"]) {
    await box.seed(`${name}.lmctl`, `_MEMBER_ alias=Lead provider=${provider}\n`);
  }
  return Object.assign(box, { cli });
}

async function turnsAfterSeeding(box: Sandbox) {
  const { rows } = await box.json(["cost"]);
  return rows.reduce((sum: number, { turns }: { turns: number }) => sum + turns - 1, 0);
}

for (const [name, flags, env, says] of CAPS) {
  Deno.test(`${name} stops direct calls to another team`, async () => {
    await using box = await twoTeams("mock", env);
    const { stdout } = await box.run([
      "chat",
      "a.lmctl:Lead",
      "!ask b.lmctl:Lead !spend 0.4\n".repeat(20),
      ...flags,
    ]);
    assert.match(stdout, says);
    assert.equal(await turnsAfterSeeding(box), 4);
    assert.equal((await box.json(["cost"])).totalUsd, 1.2);
  });

  Deno.test(`${name} stops two teams that keep each other going through queued mail`, async () => {
    await using box = await twoTeams("claude", { ...env, LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
    box.cli.script(
      "%cost 0.3",
      byShell("chat", "a.lmctl:Lead", "again"),
      byShell("chat", "b.lmctl:Lead", "again"),
    );
    await box.ok(["chat", "a.lmctl:Lead", "go", ...flags]);
    assert.equal(await turnsAfterSeeding(box), 2);
    box.start(["serve", "start", "--port", "0"]);
    await until("the cap holds all mail", async () => {
      const { lanes, turns } = await box.json(["status"]);
      return turns.length === 0 && lanes.length > 0 &&
        lanes.every(({ reason }: { reason: string }) => says.test(reason));
    });
    assert.equal(await turnsAfterSeeding(box), 4);
  });
}

Deno.test("budget= caps one member's day, and no one else's", async () => {
  await using box = await Sandbox.seeded(TEAM.replace("alias=Coder", "alias=Coder budget=1"));
  assert.equal(await box.ok(["chat", "Coder", "!spend 1.5\n!say paid for"]), "paid for");
  const { errorKind, message } = await box.json(["chat", "Coder", "hi"]);
  assert.equal(errorKind, "budget_exceeded");
  assert.match(message, /Coder's daily budget= of \$1\.00 is reached: \$1\.50 spent/);
  await box.ok(["chat", "Lead", "!spend 5"]);
});

Deno.test("a running turn is stopped once it has passed its cap", async () => {
  await using box = await Sandbox.seeded();
  assert.equal(
    (await box.json(["chat", "Lead", "!spend 2\n!sleep 600", "--budget", "1"])).errorKind,
    "budget_exceeded",
  );
  assert.equal(
    (await box.json(["chat", "Lead", "!spend 2\n!write a.txt x", "--budget", "1"])).errorKind,
    "budget_exceeded",
  );
  assert.ok(!box.exists("a.txt"));
  assert.equal((await box.json(["cost"])).totalUsd, 4);
});

Deno.test("a member's own --budget can't lift its caller's, and a CLI gets what is left", async () => {
  await using box = await StandIn.seeded();
  const lines = [
    byShell("chat", "Mock", "!spend 0.75"),
    byShell("chat", "Coder", "hi", "--budget", "100"),
  ];
  await box.ok(["chat", "Lead", lines.join("\n"), "--budget", "1"]);
  const { args } = box.cli.calls()[1];
  assert.equal(args[args.indexOf("--max-budget-usd") + 1], "0.25");
});

function unpriced(model: string) {
  const usage = { input_tokens: 1_000_000, output_tokens: 0 };
  return [{ type: "assistant", message: { model, usage } }, {
    type: "result",
    is_error: false,
    result: "ok",
    usage,
  }]
    .map((line) => `%print ${JSON.stringify(line)}`).join("\n");
}

Deno.test("a cost that the provider doesn't give is estimated and marked, or else unknown and never 0", async () => {
  await using box = await StandIn.seeded();
  const { usage } = await box.json(["chat", "Lead", unpriced("claude-haiku-4-5")]);
  assert.deepEqual([usage.costUsd, usage.costEstimated], [1, true]);
  const noTokens = unpriced("home-made").replaceAll("_tokens", "_untold");
  assert.equal((await box.json(["chat", "Coder", noTokens])).usage.costUsd, null);
  const table = await box.ok(["cost", "--by", "model"]);
  assert.match(table, /^claude-haiku-4-5 +1 +1,000,000 +0 +~\$1\.00$/m);
  assert.match(table, /^home-made +1 +n\/a +n\/a +n\/a$/m);
  assert.match(table, /1 turn is unknown[^]*subscription/);
  assert.match(
    (await box.run(["chat", "Coder", "hi", "--budget", "5"])).stderr,
    /warning: Coder's cost is unknown/,
  );
});

Deno.test("cost sums each turn's own usage by team, member and day", async () => {
  await using box = await Sandbox.seeded();
  await box.seed("other.lmctl", TEAM);
  await box.ok([
    "chat",
    "team.lmctl:Lead",
    "!spend 0.1\n!ask Coder !spend 0.2\n!ask other.lmctl:Lead !spend 4",
  ]);
  const { totalUsd, rows } = await box.json(["cost", "team.lmctl", "--since", "1h"]);
  assert.equal(totalUsd, 0.3);
  assert.deepEqual(rows.map((row: Record<string, unknown>) => [row.member, row.costUsd]), [
    ["Coder", 0.2],
    ["Lead", 0.1],
    ["Reviewer", 0],
  ]);
  assert.match((await box.json(["cost", "--by", "day"])).rows[0].day, /^\d{4}-\d\d-\d\d$/);
  assert.deepEqual(await box.json(["cost", "--since", "0s"]), { totalUsd: 0, rows: [] });
  for (const command of ["cost", "status"]) {
    assert.match(await box.fails([command, "--since", "7"], { code: 2 }), /needs a unit, as in 7d/);
  }
  assert.match(await box.fails(["cost", "Coder"], { code: 2 }), /a row for each member/);
});

Deno.test("a usage limit shows its reset time in the error, health and status", async () => {
  await using box = await StandIn.seeded();
  const resetAt = new Date(Math.ceil(Date.now() / 1000 + 3600) * 1000);
  const error = await box.json(["chat", "Lead", `%limit ${resetAt.getTime()}`, "--wait", "1m"]);
  assert.deepEqual([error.errorKind, error.resetAt], ["upstream_throttled", resetAt.toISOString()]);
  assert.match(await box.ok(["health"]), /limit\s+resets\s+at\s/);
  assert.match(await box.ok(["status"]), /Lead: usage limit until /);
});

Deno.test("chat --wait sits a usage limit out, and sends the same message again as the same turn", async () => {
  await using box = await StandIn.seeded();
  box.cli.script(`%limit soon`);
  const chat = box.start(["chat", "Lead", "%say through", "--wait", "--max-turns", "1", "--json"]);
  await until("it waits", () => /waiting: .*usage limit/.test(chat.stderr));
  assert.equal((await box.json(["mail", "read", "4"])).status, "in_flight");
  box.cli.script();
  const lines = (await chat.done).stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(lines.map(({ status, message_id }) => [status, message_id]), [[
    "accepted",
    "msg_4",
  ], ["ok", "msg_4"]]);
});

Deno.test("the relay sits a usage limit out without using up its tries", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  await box.ok(["chat", "Lead", byShell("chat", "Mock", "!ask Lead %say through")]);
  box.cli.script(`%limit soon`);
  box.start(["serve", "start", "--port", "0"]);
  await until("it was tried four times", () => box.cli.calls().length >= 5);
  box.cli.script();
  assert.equal(await box.ok(["mail", "read", "6", "--wait"]), "through");
});

Deno.test("mail that a member delivers counts against the budget that it runs under", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  await box.ok(["chat", "Mock", `!ask Coder ${byShell("chat", "Mock", "!spend 5")}`]);
  const lines = [byShell("mail", "deliver", "6"), byShell("chat", "Coder", "hi")].join("\n");
  assert.match(
    await box.ok(["chat", "Lead", lines, "--budget", "1"]),
    /--budget of \$1\.00 is reached: \$5\.00/,
  );
});

Deno.test("a turn that worked before it met a usage limit counts against --max-turns", async () => {
  await using box = await StandIn.seeded();
  const step = { type: "assistant", message: { content: [{ type: "tool_use", name: "Read" }] } };
  const text = `%print ${JSON.stringify(step)}\n%limit soon`;
  assert.match(
    await box.fails(["chat", "Lead", text, "--wait", "--max-turns", "1"]),
    /--max-turns 1 is reached/,
  );
});

Deno.test("mail whose cap ran out is delivered under a new one, which covers what it sets off", async () => {
  await using box = await Sandbox.seeded(TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  const text = "!ask Coder !ask Lead !ask Reviewer hi\n!spend 1";
  await box.ok(["chat", "Lead", text, "--budget", "1"]);
  assert.match(await box.fails(["mail", "deliver", "6"]), /--budget of \$1\.00 [^]*a new --budget/);
  const [, advice] = (await box.ok(["status"])).match(/`lmctl (mail deliver .*?)`/)!;
  assert.match(await box.ok(advice.split(" ")), /^error: --max-turns 1 is reached/);
  assert.equal(await box.ok(["mail", "pending"]), "No pending mail.");
});

Deno.test("a usage limit with no reset time fails a chat, and keeps mail queued for a minute", async () => {
  await using box = await Sandbox.seeded(TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  await box.ok(["chat", "Lead", "!ask Coder !ask Lead !fail upstream_throttled"]);
  const before = Date.now();
  assert.equal((await box.json(["mail", "deliver", "6"])).errorKind, "upstream_throttled");
  const db = new DatabaseSync(`${box.lmctlHome}/teams.db`);
  const row = db.prepare("SELECT state, attempts, not_before FROM messages WHERE id = 6").get()!;
  db.close();
  assert.deepEqual([row.state, row.attempts], ["queued", 0]);
  const failedAt = Number(row.not_before) - 60_000;
  assert.ok(before <= failedAt && failedAt <= Date.now());
  const { errorKind } = await box.json(["chat", "Coder", "!fail upstream_throttled", "--wait"]);
  assert.equal(errorKind, "upstream_throttled");
});

Deno.test("a check, which costs nothing, doesn't make its member's cost unknown", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Coder", "hi", "--check", "exit 0"]);
  const { code, stderr } = await box.run(["chat", "Coder", "hi", "--budget", "5"]);
  assert.deepEqual([code, stderr], [0, ""]);
});

Deno.test("cost shows the budget= that is in force, with and without a file", async () => {
  await using box = await Sandbox.seeded(TEAM.replace("alias=Coder", "alias=Coder budget=5"));
  const assertCaps = async (...expected: number[]) => {
    for (const file of [[], ["team.lmctl"]]) {
      const { caps } = await box.json(["cost", ...file]);
      assert.deepEqual(caps.map(({ capUsd }) => capUsd), expected);
    }
  };
  box.edit("team.lmctl", "budget=5", "budget=9");
  await assertCaps(5);
  await box.ok(["seed"]);
  await assertCaps(9);
  box.edit("team.lmctl", "budget=9", "budget=2");
  box.edit("team.lmctl", "alias=Lead", "alias=Lead budget=1");
  await assertCaps(1, 2);
});

Deno.test("a capped turn that waits for a member lets that member's own turn start", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { LMCTL_DAILY_BUDGET_USD: "1" });
  const lead = box.start([
    "chat",
    "Lead",
    `%hold go\n${byShell("chat", "Coder", "%say second", "--wait")}`,
  ]);
  await box.cli.reached("go");
  const coder = box.start(["chat", "Coder", "%say first"]);
  await until("Coder waits for Lead's first turn", () => coder.stderr.includes("Coder is waiting"));
  box.cli.open("go");
  assert.equal((await coder.done).stdout, "first\n");
  assert.match((await lead.done).stdout, /second/);
});

Deno.test("turns that a cap stops together all give its final sum", async () => {
  await using box = await Sandbox.seeded();
  const run = (...tasks: string[]) => {
    const agents = ["Lead", "Coder"].map((id) => ({ id }));
    const ops = tasks.map((task, i) => ({ id: `op${i}`, agent: agents[i].id, task }));
    box.write("plan.json", JSON.stringify({ agents, ops }));
    return box.start(["flow", "team.lmctl", "--plan", "plan.json", "--budget", "1"]);
  };
  await run("!say free").done;
  const flow = run("!sleep 600\n!spend 2\n!run x", "!sleep 600\n!spend 3\n!run x");
  for (const [alias, running] of [["Lead", 2], ["Coder", 1]]) {
    await until(
      `${running} run`,
      async () => (await box.json(["status"])).turns.length === running,
    );
    await until(
      `${alias} is woken`,
      async () => (await box.run(["steer", alias, "go"])).code === 0,
    );
  }
  const { stderr } = await flow.done;
  assert.deepEqual([...new Set(stderr.match(/\$[\d.]+ spent/g))], ["$5.00 spent"], stderr);
});

Deno.test("under a daily cap, a long first turn holds up only a team that might pass the cap with it", async () => {
  await using box = await twoTeams("mock", { LMCTL_DAILY_BUDGET_USD: "10" });
  await box.seed("c.lmctl", "_MEMBER_ alias=Lead provider=mock\n");
  const chat = (team: string, text: string, timeout = "30s") =>
    box.run(["chat", `${team}.lmctl:Lead`, text, "--timeout", timeout]);
  await chat("b", "!spend 1");
  const text = "!write began x\n!sleep 600";
  box.start(["chat", "a.lmctl:Lead", text]);
  await until("the first turn has begun", () => box.exists("began"));
  assert.doesNotMatch((await chat("b", "!spend 3")).stderr, /waiting/);
  // $4 is spent, and b's next turn may cost $6. Nothing is known of c's.
  for (const { stderr } of await Promise.all(["b", "c"].map((team) => chat(team, "hi", "1s")))) {
    assert.match(stderr, /Lead waited 1s for running turns/);
  }
});

Deno.test("a first turn that tells its cost as it goes holds up no other team's first turn", async () => {
  await using box = await twoTeams("mock", { LMCTL_DAILY_BUDGET_USD: "10" });
  box.start(["chat", "a.lmctl:Lead", "!spend 1\n!write began x\n!sleep 600"]);
  await until("it has told a cost", () => box.exists("began"));
  assert.equal(await box.ok(["chat", "b.lmctl:Lead", "!say done", "--timeout", "10s"]), "done");
});

Deno.test("a first run under --budget says once why tasks wait, and warns of nothing", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  for (const id of ["a", "b", "c"]) await box.add(id, `!sleep 600`);
  const run = box.start(["task", "run", "--budget", "20"]);
  await until(
    "two tasks wait",
    () => box.query("SELECT 1 FROM events WHERE type = 'notice'").length === 2,
  );
  const { stderr } = await run.end("SIGINT");
  assert.match(stderr, /^notice: .* to show how much of --budget they leave$/m);
  assert.equal(stderr.match(/--budget they leave/g)?.length, 1);
  assert.doesNotMatch(stderr, /warning: .*budget/);
});
