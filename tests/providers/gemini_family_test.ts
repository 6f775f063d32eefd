import assert from "node:assert/strict";
import gemini from "../../providers/gemini.ts";
import qwen from "../../providers/qwen.ts";
import { Replay } from "./support/replay.ts";

class StatefulReplay extends Replay {
  stateDir = () => this.env.HOME;
}

const ID = "0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000";
const INIT = { type: "init", session_id: ID };
const SUCCESS = { type: "result", status: "success" };
const says = (content) => ({ type: "message", role: "assistant", content, delta: true });

async function events(provider, recording, changes = {}) {
  using host = new StatefulReplay(recording);
  return await host.run(provider, changes);
}

Deno.test("gemini's success is a failure if it broke the turn off or never replied", async () => {
  const loop = { type: "error", severity: "warning", message: "Loop detected, stopping execution" };
  const looped = await events(gemini, { lines: [INIT, says("again again"), loop, SUCCESS] });
  assert.equal(looped.at(-1).message, loop.message);
  const silent = await events(gemini, { lines: [INIT, SUCCESS] });
  assert.match(silent.at(-1).message, /without a reply/);
});

Deno.test("gemini's thinking counts as output, and its router is not the model", async () => {
  const models = { "flash-lite": { total_tokens: 30 }, pro: { total_tokens: 150 } };
  const stats = { total_tokens: 180, input_tokens: 100, output_tokens: 20, cached: 0, models };
  const all = await events(gemini, { lines: [INIT, says("a"), says("b"), { ...SUCCESS, stats }] });
  assert.equal(all.find(({ usage }) => usage).usage.outputTokens, 80);
  assert.deepEqual(all.at(-1), { type: "result", text: "ab", model: "pro" });
});

Deno.test("a reply that gemini stored but didn't print is kept, an earlier one never", async () => {
  const chat = `.gemini/tmp/project/chats/session-1-${ID.slice(0, 8)}.jsonl`;
  const reply = (id, at) => ({ id, timestamp: at.toISOString(), type: "gemini", content: id });
  using host = new StatefulReplay({ lines: [INIT] }, {
    lines: [INIT, () => host.append(chat, [reply("new", new Date())])],
  });
  host.append(".gemini/projects.json", [{ projects: { [host.env.HOME]: "project" } }]);
  host.append(chat, [{ sessionId: ID }, reply("old", new Date(1000))]);
  const session = { id: ID, dir: host.env.HOME };
  assert.equal((await host.run(gemini, { session })).at(-1).type, "failure");
  assert.deepEqual((await host.run(gemini, { session })).at(-1), { type: "result", text: "new" });
});

Deno.test("gemini isn't given an id that it would take for a place in its list", async () => {
  for (const id of ["latest", "2"]) {
    assert.equal((await events(gemini, {}, { session: { id } }))[0].kind, "session_not_found");
  }
});

Deno.test("qwen's retries show, and its API error is not something the member said", async () => {
  const message = "[API Error: 429 slow down]";
  const all = await events(qwen, {
    lines: [
      { type: "system", subtype: "retry", data: { attempt: 1, delayMs: 60_000 } },
      { type: "assistant", message: { content: [{ type: "text", text: message }] } },
      { type: "result", is_error: true, error: { message } },
    ],
  });
  assert.deepEqual(all.map(({ type }) => type), ["retry", "usage", "failure"]);
  assert.deepEqual([all[0].message, all[2].kind], ["attempt 1, in 60s", "upstream_throttled"]);
});

Deno.test("a reply that qwen stored but didn't print is kept, unless a call follows it", async () => {
  const stores = (...parts) => () => {
    const chats = `.qwen/projects/${host.env.HOME.replace(/[^a-z0-9]/gi, "-")}/chats`;
    const row = { type: "assistant", timestamp: new Date().toISOString(), message: { parts } };
    host.append(`${chats}/${ID}.jsonl`, [row, { type: "system" }]);
  };
  using host = new StatefulReplay(
    { lines: [stores({ text: "let me look" }, { functionCall: {} })] },
    { lines: [stores({ text: "hmm", thought: true }, { text: "done" })] },
  );
  const session = { id: ID };
  assert.equal((await host.run(qwen, { session })).at(-1).type, "failure");
  assert.equal((await host.run(qwen, { session })).at(-1).text, "done");
});

for (const provider of [gemini, qwen]) {
  Deno.test(`${provider.name} gets every @ escaped in a text too long to mention`, async () => {
    using host = new StatefulReplay({});
    await host.run(provider, { text: "a@b \\@c\n".repeat(3000) });
    assert.ok(host.invocations[0].stdin.endsWith(`\n\n${"a\\@b \\\\@c\n".repeat(3000)}`));
  });

  Deno.test(`${provider.name} isn't started on what it would cut short or split`, async () => {
    const text = "é".repeat(4 * 1024 * 1024 + 1);
    await assert.rejects(events(provider, {}, { text }), /up to 8388608 bytes/);
    await assert.rejects(events(provider, {}, { writable: ["/a,b"] }), /has a comma in it/);
  });
}
