import assert from "node:assert/strict";
import { join } from "node:path";
import type { Turn } from "../../providers/contract.ts";
import { ProviderHost } from "../../team/programs/process/host.ts";
import { LiveDriver } from "../real/support/live.ts";
import { isRunning } from "../support/processes.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { ACP_AGENT } from "../support/stand_ins.ts";

/** Runs one turn on the stand-in through the host, and gives its events. */
async function run(box: Sandbox, text: string, { flags = [], options, ...changes } = {}) {
  const host = new ProviderHost({ provider: { name: "stand-in" }, program: ACP_AGENT }, {
    dir: box.dir,
    mark: crypto.randomUUID(),
    scratch: join(box.root, "scratch"),
    env: box.env,
    signal: new AbortController().signal,
  });
  const turn: Turn = {
    text,
    dir: box.dir,
    systemPrompt: "Be brief.",
    access: "edit",
    allow: ["npm test"],
    writable: [],
    mcp: { name: "lmctl", command: "/none", args: [], envNames: [], tools: ["chat"] },
    teamCommands: ["lmctl chat"],
    ...changes,
  };
  const events = await Array.fromAsync(host.acp(turn, { args: flags, options }))
    .finally(() => host.close(false));
  const of = (type: string) => events.filter((event) => event.type === type);
  return {
    end: events.at(-1),
    of,
    session: { ...of("session").at(-1), dir: box.dir },
    usage: Object.assign({}, ...of("usage").map(({ usage }) => usage)),
  };
}

function stored(box: Sandbox, { id }) {
  return JSON.parse(box.read(join(box.home, ".acp-agent", `${id}.json`)));
}

Deno.test("an ACP session is resumed, or loaded without its replay, and briefed once", async () => {
  await using box = new Sandbox();
  const first = await run(box, "one");
  assert.deepEqual(first.end, { type: "result", text: "Be brief.\n\none", model: "acp-1" });
  const second = await run(box, "/clear", { session: first.session });
  assert.equal(second.end.text, "Be brief.\n\none\n /clear");
  const third = await run(box, "!say three", { session: second.session, flags: ["--load-only"] });
  assert.deepEqual(third.of("text"), [{ type: "text", text: "three" }]);
  assert.deepEqual(third.usage, { costUsd: 0.25, contextTokens: 1234, contextWindow: 10_000 });
});

Deno.test("an ACP agent gets the system prompt, model, effort and a 2 MB message", async () => {
  await using box = new Sandbox();
  const text = `!say ok\n${'é "x" \\\n'.repeat(250_000)}`;
  const settings = { model: "acp-2", effort: "high", flags: ["--system-prompt"] };
  const { end, session } = await run(box, text, settings);
  assert.deepEqual(end, { type: "result", text: "ok", model: "acp-2" });
  const kept = stored(box, session);
  assert.ok(kept.prompts[0] === text);
  assert.deepEqual(kept.settings, { model: "acp-2", thought_level: "high" });
  assert.equal(kept.systemPrompt.content[0].text, "Be brief.");
});

Deno.test("an ACP agent's permission requests are answered from the grant", async () => {
  await using box = new Sandbox();
  const orders = [
    "edit a.txt",
    `edit ${box.home}/b`,
    "run npm test",
    "run rm x",
    "run lmctl chat A",
  ];
  const denied = async (access: string) => {
    const { of, end } = await run(box, orders.map((order) => `!${order}`).join("\n"), { access });
    const answers = of("text").map(({ text }) => text);
    const denials = of("tool").filter((call) => call.denied);
    assert.equal(answers.filter((text) => text === "denied").length, denials.length);
    assert.equal(end.text, "allowed");
    return denials.map(({ detail }) => detail);
  };
  assert.deepEqual(await denied("read"), ["a.txt", `${box.home}/b`, "npm test", "rm x"]);
  assert.deepEqual(await denied("edit"), [`${box.home}/b`, "rm x"]);
  assert.deepEqual(await denied("full"), []);
});

Deno.test("an ACP turn that didn't finish is a classified failure", async () => {
  await using box = new Sandbox();
  const cases = [
    ["!say half\n!stop max_tokens", {}, "provider_error", /ran out of tokens/],
    ["!stop end_turn", {}, "provider_error", /without saying or doing/],
    ["!stop refusal", {}, "provider_error", /refused/],
    ["!stop cancelled", {}, "interrupted", /cancelled/],
    ["!say half\n!exit 0", {}, "provider_error", /exited with code 0/],
    ["!throw Too many requests", {}, "upstream_throttled", /Too many/],
    ["hi", { flags: ["--logged-out"] }, "auth_required", /Authentication/],
    ["hi", { session: { id: "gone" } }, "session_not_found", /gone/],
    ["hi", { model: "acp-9" }, "model_unavailable", /acp-9/],
    ["hi", { model: "acp-1", flags: ["--no-options"] }, "model_unavailable", /no model setting/],
    ["hi", { options: { speed: "fast" } }, "provider_error", /no speed setting/],
  ];
  for (const [text, changes, kind, message] of cases) {
    const { end } = await run(box, text, changes);
    assert.equal(end.kind, kind, JSON.stringify(end));
    assert.match(end.message, message);
  }
});

Deno.test("an ACP reader may call a teammate through the MCP server that it is offered", async () => {
  await using box = await Sandbox.seeded();
  const server = { command: join(box.bin, "lmctl"), args: ["mcp"], envNames: Object.keys(box.env) };
  const mcp = { name: "lmctl", tools: ["chat"], ...server };
  const { end } = await run(box, "!ask Coder !say from Coder", { access: "read", mcp });
  assert.match(end.text, /^from Coder/);
});

const LIVE_PLUGIN = {
  name: "zeta",
  command: "zeta",
  live: { open: (settings, host) => host.acpSession(settings, { args: [] }) },
};

Deno.test("a live ACP session counts each turn's cost, asks a person, and does nothing unasked", async () => {
  await using box = new Sandbox();
  box.program("zeta", ACP_AGENT);
  await using live = await new LiveDriver(box, LIVE_PLUGIN, { askPerson: true }).open();
  const early = live.turn("never sent");
  live.session.interrupt();
  assert.equal((await early).end.kind, "interrupted");
  await live.turn("one");
  const second = await live.turn("two");
  assert.deepEqual([second.end.text, second.usage.costUsd], [
    "the standing role\n\none\ntwo",
    0.25,
  ]);
  assert.equal(live.stored.memo, '{"spentUsd":0.5}');

  const asked = await live.turn("!edit a.txt\n!run rm yes\n!run rm no", {
    approval: ({ id, command }) => live.session.answer(id, { allow: command === "rm yes" }),
  });
  assert.deepEqual(asked.of("approval").map(({ command }) => command), ["rm yes", "rm no"]);
  assert.deepEqual(asked.of("text").map(({ text }) => text), ["allowed", "allowed", "denied"]);
  assert.deepEqual(asked.denied.map(({ detail }) => detail), ["rm no"]);

  await live.turn(`!say ok\n!unasked ${box.path("go")}`);
  assert.ok(live.session.usable);
  box.write("go", "");
  await until("the agent is stopped", () => !isRunning(live.pid));
  assert.ok(!live.session.usable);
});

Deno.test("a program that doesn't speak ACP gives no live session", async () => {
  await using box = new Sandbox();
  box.program("zeta", ["sh", "-c", "echo unknown flag >&2; exit 2"]);
  await using live = await new LiveDriver(box, LIVE_PLUGIN).open();
  assert.equal(live.session, undefined);
});

Deno.test("an ACP agent is told that it may offer boolean options, and gets one set", async () => {
  await using box = new Sandbox();
  const { end, session } = await run(box, "!say ok", {
    flags: ["--switch"],
    options: { fast: "true" },
  });
  assert.equal(end.text, "ok", end.message);
  assert.deepEqual(stored(box, session).settings, { fast: true });
});
