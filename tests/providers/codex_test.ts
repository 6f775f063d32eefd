import assert from "node:assert/strict";
import { join } from "node:path";
import codex from "../../providers/codex.ts";
import { Replay } from "./support/replay.ts";

const ID = "01a2aeb9-cf7a-7e42-bf74-127fc1ea7408";
const ROLLOUT = `.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${ID}.jsonl`;
const STARTED = { type: "thread.started", thread_id: ID };
const REPLY = { type: "item.completed", item: { type: "agent_message", text: "done" } };

const completed = (input_tokens) => ({ type: "turn.completed", usage: { input_tokens } });
const inputs = (events) => events.flatMap(({ usage }) => usage?.inputTokens ?? []);
const record = (input_tokens) => ({
  type: "token_usage_record",
  payload: { turn_token_usage: { input_tokens } },
});

async function events(...lines) {
  using host = new Replay({ lines: [STARTED, ...lines] });
  return await host.run(codex);
}

Deno.test("warnings and retries don't fail a turn that completes", async () => {
  const retry = { type: "error", message: "Reconnecting... waiting for network" };
  const all = await events("banner", { type: "error", message: "old" }, retry, REPLY, completed(1));
  assert.deepEqual(all.filter(({ type }) => type === "retry"), [{ ...retry, type: "retry" }]);
  assert.equal(all.at(-1).text, "done");
});

Deno.test("a message without turn.completed is no reply", async () => {
  assert.equal((await events(REPLY)).at(-1).kind, "provider_error");
});

Deno.test("the first 401 ends the turn, and so does a key that isn't set", async () => {
  const message = "Reconnecting... 1/5 (unexpected status 401 Unauthorized)";
  assert.deepEqual((await events({ type: "error", message }, completed(1))).at(-1), {
    type: "failure",
    kind: "auth_required",
    message: "unexpected status 401 Unauthorized",
  });
  const unset = { type: "turn.failed", error: { message: "Missing environment variable: `K`." } };
  assert.equal((await events(unset)).at(-1).kind, "auth_required");
});

Deno.test("an id that codex would take for a name is refused before it starts", async () => {
  using host = new Replay();
  const [failure] = await host.run(codex, { session: { id: "--last" } });
  assert.equal(failure.kind, "session_not_found");
  assert.deepEqual(host.invocations, []);
});

Deno.test("usage follows the rollout's new rows, even one that is half written", async () => {
  const row = `${JSON.stringify(record(30))}\n`;
  using host = new Replay({
    lines: [
      STARTED,
      () => host.append(ROLLOUT, `${JSON.stringify(record(10))}\n${row.slice(0, 20)}`),
      REPLY,
      () => host.append(ROLLOUT, row.slice(20)),
      completed(930),
    ],
  });
  host.append(ROLLOUT, [record(900)]);
  assert.deepEqual(inputs(await host.run(codex, { session: { id: ID } })), [10, 30]);
});

Deno.test("without a rollout, usage is the growth of the session's total, or unknown", async () => {
  const turns = [100, 250, 400].map((total) => ({ lines: [STARTED, completed(total)] }));
  using host = new Replay(...turns);
  const first = await host.run(codex);
  const { memo } = first.findLast(({ type }) => type === "session");
  assert.deepEqual(inputs(first), [100]);
  assert.deepEqual(inputs(await host.run(codex, { session: { id: ID, memo } })), [150]);
  assert.deepEqual(inputs(await host.run(codex, { session: { id: ID } })), []);
});

Deno.test("a reader doesn't run if the user's MCP servers can't be listed", async () => {
  using host = new Replay({ code: 1, stderr: "bad config" });
  await assert.rejects(host.run(codex, { access: "read" }), /bad config/);
  assert.equal(host.invocations.length, 1);
});

Deno.test("allow= opens the git folder and the network only for commands that need them", async () => {
  const cases = {
    "git diff": [],
    "git commit": ["git"],
    "git push": ["git", "net"],
    make: ["net"],
  };
  for (const [prefix, expected] of Object.entries(cases)) {
    using host = new Replay({});
    host.append(".git/HEAD", "ref");
    await host.run(codex, { allow: [prefix], dir: join(host.env.HOME, "src") });
    const { args } = host.invocations[0];
    const git = args.includes(join(host.env.HOME, ".git")) ? ["git"] : [];
    const net = args.some((arg) => arg.endsWith("network_access=true")) ? ["net"] : [];
    assert.deepEqual([...git, ...net], expected, prefix);
  }
});

Deno.test("a .git file that points to an ordinary folder doesn't open it", async () => {
  using host = new Replay({});
  host.append("work/.git", `gitdir: ${host.env.HOME}\n`);
  await host.run(codex, { allow: ["git commit"], dir: join(host.env.HOME, "work") });
  assert.ok(!host.invocations[0].args.includes("--add-dir"));
});

Deno.test("instructions too long for an argument go in the first message", async () => {
  using host = new Replay({});
  const systemPrompt = "é".repeat(100_000);
  await host.run(codex, { systemPrompt });
  const [{ args, stdin }] = host.invocations;
  assert.equal(stdin, `${systemPrompt}\n\nhi`);
  assert.ok(args.every((arg) => arg.length < 1000));
});

Deno.test("a reader's MCP servers are switched off, or its turn doesn't start", async () => {
  const listing = ["[wrapper] starting", "[", '{ "name": "mine" }', "]"];
  using host = new Replay({ lines: listing }, {}, { lines: ["no servers to show"] });
  await host.run(codex, { access: "read" });
  assert.match(host.invocations[1].args.join(" "), /"mine"=\{"enabled"=false\}/);
  await assert.rejects(host.run(codex, { access: "read" }), /Cannot list codex's MCP servers/);
});
