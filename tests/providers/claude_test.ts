import assert from "node:assert/strict";
import claude from "../../providers/claude.ts";
import { Replay } from "./support/replay.ts";

const INIT = { type: "system", subtype: "init", session_id: "s1", model: "m[1m]" };
const DONE = { type: "result", subtype: "success", is_error: false, result: "done" };
const CAPPED = { type: "result", subtype: "error_max_budget_usd", is_error: true, errors: ["cap"] };

function says(text, more = {}) {
  const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 1 };
  const message = { id: text, model: "m", content: [{ type: "text", text }], usage };
  return { type: "assistant", message, ...more };
}

function retry(error, status) {
  return { type: "system", subtype: "api_retry", attempt: 1, error, error_status: status };
}

async function events(...lines) {
  using host = new Replay({ lines: [INIT, ...lines] });
  return await host.run(claude);
}

Deno.test("noise is skipped, and the model keeps the suffix that it was asked with", async () => {
  const all = await events("Update available!", "[1]", says("done"), DONE);
  assert.deepEqual(all.at(-1), { type: "result", text: "done", model: "m[1m]" });
});

Deno.test("an exit with code 0 and no result is a failure", async () => {
  assert.equal((await events(says("half"))).at(-1).kind, "provider_error");
});

Deno.test("one 401 may be an expired token, and a second in a row ends the turn", async () => {
  const refused = retry("authentication_failed", 401);
  assert.equal((await events(refused, says("a"), refused, DONE)).at(-1).type, "result");
  assert.equal((await events(refused, refused, DONE)).at(-1).kind, "auth_required");
});

Deno.test("each retry of a throttled request is shown", async () => {
  const all = await events(retry("rate_limit", 429), retry("rate_limit", 429), DONE);
  assert.equal(
    all.filter(({ type, message }) => type === "retry" && /429/.test(message)).length,
    2,
  );
  assert.equal(all.at(-1).type, "result");
});

Deno.test("an API error is a failure though its subtype says success", async () => {
  const notice = { type: "assistant", error: "model_not_found", message: { model: "<synthetic>" } };
  const all = await events(notice, { ...DONE, is_error: true, result: "no" });
  assert.deepEqual(all.at(-1), { type: "failure", kind: "model_unavailable", message: "no" });
});

Deno.test("the cap fails a turn that it cut short, and keeps a reply that was whole", async () => {
  const cut = await events(says("next I will"), { ...CAPPED, stop_reason: "tool_use" });
  assert.equal(cut.at(-1).kind, "budget_exceeded");
  const whole = await events(says("all done"), { ...CAPPED, stop_reason: "end_turn" });
  assert.equal(whole.at(-1).text, "all done");
});

Deno.test("usage grows by each request once, and a subagent's isn't the context", async () => {
  const delta = { type: "message_delta", usage: { output_tokens: 50 } };
  const subagent = says("b", { parent_tool_use_id: "t" });
  subagent.message.usage.input_tokens = 5000;
  const all = await events(says("a"), says("a"), { api_message_id: "a", event: delta }, subagent);
  assert.deepEqual(all.findLast(({ type }) => type === "usage").usage, {
    inputTokens: 5190,
    outputTokens: 51,
    cacheReadTokens: 180,
    contextTokens: 100,
  });
  assert.ok(!all.some(({ text }) => text === "b"));
});

Deno.test("a session id can't be read as a flag", async () => {
  using host = new Replay({});
  await host.run(claude, { session: { id: "--dangerously-skip-permissions" } });
  assert.ok(!host.invocations[0].args.includes("--dangerously-skip-permissions"));
});

Deno.test("the store gives what was said, and only this folder's sessions", async () => {
  using host = new Replay();
  const asks = (content, more = {}) => ({
    type: "user",
    cwd: "/a/b",
    message: { content },
    ...more,
  });
  host.append(".claude/projects/-a-b/s1.jsonl", [
    asks("<command-name>/model</command-name>"),
    asks("a caveat", { isMeta: true }),
    asks("question"),
    asks([{ type: "tool_result", content: "output" }]),
    says("answer"),
    { type: "assistant", message: { model: "<synthetic>", content: "an error" } },
  ]);
  host.append(".claude/projects/-a-b/s2.jsonl", [asks("elsewhere", { cwd: "/a-b" })]);
  const entries = await Array.fromAsync(claude.transcript({ id: "s1" }, host));
  assert.deepEqual(entries.map(({ text }) => text), ["question", "answer"]);
  const listed = await Array.fromAsync(claude.listSessions("/a/b", host));
  assert.deepEqual(listed.map(({ id, title, model }) => [id, title, model]), [[
    "s1",
    "question",
    "m",
  ]]);
  assert.equal(await claude.observeModel({ id: "s1" }, host), "m");
  assert.equal(await claude.observeModel({ id: "gone" }, host), undefined);
});

Deno.test("a schema with a keyword that claude would refuse is asked for in the message", async () => {
  using host = new Replay({}, {});
  for (const list of [{ items: { type: "string" } }, { prefixItems: [] }]) {
    await host.run(claude, { schema: { type: "object", properties: { list } } });
  }
  const ways = host.invocations.map((
    { args, stdin },
  ) => [args.includes("--json-schema"), stdin.includes('"list"')]);
  assert.deepEqual(ways, [[true, false], [false, true]]);
});
