import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { byShell, StandIn } from "../support/stand_in.ts";

const print = (line: object) => `%print ${JSON.stringify(line)}`;

/** Lines that make the stand-in report one request of a million input tokens. */
const request = (model: string) =>
  print({
    type: "assistant",
    message: { id: "a", model, content: [], usage: { input_tokens: 1e6, output_tokens: 0 } },
  });
const result = (model: string, costUSD?: number) =>
  print({
    type: "result",
    is_error: false,
    result: "ok",
    model_usage_since_last_result: { [model]: { inputTokens: 1e6, outputTokens: 0, costUSD } },
  });
const turn = (model: string, costUSD?: number) =>
  [request(model), result(model, costUSD), "%quit"].join("\n");

Deno.test("a model with no list price is charged by the best rate known, and cost says so", async () => {
  await using box = await StandIn.seeded();
  const costOf = async (text: string) => (await box.json(["chat", "Lead", text])).usage.costUsd;
  assert.equal(await costOf(turn("claude-opus-99")), 5);
  assert.equal(await costOf(turn("house-model")), 10);
  assert.equal(await costOf(turn("claude-opus-99", 3)), 3);
  assert.equal(await costOf(turn("claude-opus-99")), 3);
  box.write(`${box.lmctlHome}/config.toml`, '[prices."Claude-Opus-99"]\ninput = 0.5\noutput = 1');
  assert.equal(await costOf(turn("claude-opus-99", 3)), 0.5);

  const text = await box.ok(["cost"]);
  assert.match(text, /Lead .* ~\$21\.50/);
  assert.match(text, /house-model has no list price, so it is charged as claude-fable-5 is/);
  assert.match(text, /claude-opus-99 has no list price, .* provider's own figures/);
  assert.match(text, /your \[prices\]/);
  for (const by of ["member", "model", "day", "team", "task"]) {
    assert.equal((await box.json(["cost", "--by", by])).totalUsd, 21.5, by);
  }
  assert.equal((await box.json(["cost", "--since", "2999-01-01"])).totalUsd, 0);
  assert.match((await box.run(["cost", "--since", "2026-02-30"])).stderr, /must be a date/);
});

Deno.test("a turn is charged what it had used when its provider or lmctl itself dies", async () => {
  await using box = await StandIn.seeded();
  const spent = async () => (await box.json(["cost"])).totalUsd;
  await box.fails(["chat", "Lead", `${request("claude-opus-99")}\n%crash`]);
  assert.equal(await spent(), 5);
  const chat = box.start(["chat", "Lead", `${request("claude-opus-99")}\n%hold work`]);
  await until("the running turn is priced", async () => await spent() === 10);
  await chat.end("SIGKILL");
  box.cli.open("work");
  await box.ok(["chat", "Lead", "hi", "--wait"]);
  const env = { LMCTL_DAILY_BUDGET_USD: "12" };
  assert.match(await box.ok(["cost"], { env }), /daily_budget_usd: \$10\.00 of \$12\.00 today/);
});

Deno.test("a turn that wouldn't fit waits in any process, and can be stopped", async () => {
  await using box = await StandIn.seeded();
  for (const alias of ["Lead", "Coder"]) await box.ok(["chat", alias, "%cost 1"]);
  box.env.LMCTL_DAILY_BUDGET_USD = "3.5";
  const first = box.start(["chat", "Lead", "%cost 1\n%hold first"]);
  await box.cli.reached("first");
  const coderIsHeld = () =>
    until("Coder is claimed", async () => (await box.json(["status"])).turns.length === 2);

  const stopped = box.fails(["chat", "Coder", "never sent"]);
  await coderIsHeld();
  await box.ok(["stop", "Coder"]);
  assert.match(await stopped, /interrupted by `lmctl stop`/);
  assert.match(await box.fails(["chat", "Coder", "never sent", "--timeout", "1ms"]), /waited/);
  assert.ok(!box.cli.calls().some(({ prompt }) => prompt.includes("never sent")));

  const second = box.run(["chat", "Coder", "%say done"]);
  await coderIsHeld();
  box.cli.open("first");
  assert.equal((await second).stdout, "done\n");
  await first.done;

  // The two would not fit together, but a caller that waits holds nothing back.
  assert.match(await box.ok(["chat", "Lead", byShell("chat", "Coder", "%say below")]), /below/);
});

Deno.test("twenty members that report a dollar at their turn's end stop at a $5 cap", async () => {
  const aliases = Array.from({ length: 20 }, (_, i) => `M${i}`);
  const lines = ["Lead", ...aliases].map((alias) => `_MEMBER_ alias=${alias} provider=mock\n`);
  await using box = await StandIn.seeded(lines.join(""));
  const plan = (task: string) =>
    JSON.stringify({
      agents: aliases.map((id) => ({ id })),
      ops: aliases.map((agent) => ({ id: agent, agent, task })),
    });
  const run = (file: string, ...flags: string[]) =>
    box.run(["flow", "team.lmctl", "--plan", file, "--max-concurrent", "20", ...flags]);
  box.write("before.json", plan("!spend 1"));
  box.write("capped.json", plan("!sleep 0.3\n!spend 1"));
  const before = await run("before.json");
  assert.equal(before.code, 0, before.stderr);
  assert.notEqual((await run("capped.json", "--budget", "5")).code, 0);
  assert.equal((await box.json(["cost"])).totalUsd, 25);
});

Deno.test("a turn that waits for room under a cap says so at once, and can be stopped", async () => {
  await using box = await StandIn.seeded(
    "_MEMBER_ alias=A provider=mock\n_MEMBER_ alias=B provider=mock\n",
  );
  await box.ok(["chat", "A", "!spend 2"]);
  box.write(`${box.lmctlHome}/config.toml`, "daily_budget_usd = 3\n");
  const first = box.start(["chat", "A", "!run begun\n!sleep 600"]);
  await until("A runs", () => first.stderr.includes("begun"));
  const waiter = async () => {
    const chat = box.start(["chat", "B", "hello"]);
    await until("B waits", () => /B is waiting .* daily_budget_usd/.test(chat.stderr));
    return chat;
  };
  const stopped = await waiter();
  assert.equal(await box.ok(["stop", "B"]), "Stopped B");
  assert.match((await stopped.done).stderr, /B was interrupted by `lmctl stop`/);
  const second = await waiter();
  await box.ok(["stop", "A"]);
  assert.equal((await second.done).stdout, "hello\n");
  await first.done;
});

Deno.test("a detached chat returns while it waits for room, and can be read or cancelled", async () => {
  await using box = await StandIn.seeded(
    "_MEMBER_ alias=A provider=mock\n_MEMBER_ alias=B provider=mock\n",
  );
  await box.ok(["chat", "A", "!spend 2"]);
  box.write(`${box.lmctlHome}/config.toml`, "daily_budget_usd = 3\n");
  const first = box.start(["chat", "A", "!run begun\n!sleep 600"]);
  await until("A runs", () => first.stderr.includes("begun"));
  await box.ok(["mail", "cancel", await box.ok(["chat", "B", "unwanted", "--detach"])]);
  await until(
    "B is free",
    async () => (await box.json(["health", "B"])).members[0].state === "idle",
  );
  const id = await box.ok(["chat", "B", "hello", "--detach"]);
  await box.ok(["stop", "A"]);
  assert.equal(await box.ok(["mail", "read", id, "--wait"]), "hello");
  assert.equal((await box.json(["mail", "sent", "--to", "B"])).messages.at(-1).message_id, id);
});
