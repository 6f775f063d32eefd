/** What is slow or hard to get from a real claude or codex: old versions, wrappers and unasked work. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { mayLeaveProcess } from "../../providers/adapter/live_program.ts";
import claude from "../../providers/claude.ts";
import codex from "../../providers/codex.ts";
import { shellLine } from "../../providers/codex/items.ts";
import { strictSchema } from "../../providers/codex/message.ts";
import { parseJson } from "../../team/json.ts";
import { LiveDriver } from "../real/support/live.ts";
import { isRunning } from "../support/processes.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const prints = (...lines) => lines.map((line) => `echo '${JSON.stringify(line)}'`).join("\n");
const PACKAGES = "# @anthropic-ai/claude-code @openai/codex";
const CLAUDE_READY = prints({
  type: "control_response",
  response: { response: { cancelled: [] } },
});
const codexReady = (version) => prints({ id: 1, result: { userAgent: `lmctl/${version} (x)` } });

/** Puts a shell script on the PATH, which notes each of its starts. */
function install(box: Sandbox, name: string, ...lines: string[]) {
  const script = ["#!/bin/sh", "echo >> starts", ...lines].join("\n");
  box.writeScript(join(box.bin, name), script);
  box.write("starts", "");
}

async function goesLive(box: Sandbox, provider) {
  await using live = await new LiveDriver(box, provider).open();
  return live.session !== undefined;
}

Deno.test("a CLI that is too old isn't live, and is asked only once", async () => {
  await using box = new Sandbox();
  const old = new Map([[claude, prints({ type: "control_response" })], [
    codex,
    codexReady("0.99.0"),
  ]]);
  for (const [provider, answer] of old) {
    install(box, provider.command, PACKAGES, "read -r line", answer, "cat > /dev/null");
    assert.deepEqual([await goesLive(box, provider), await goesLive(box, provider)], [
      false,
      false,
    ]);
    assert.equal(box.read("starts"), "\n");
  }
});

Deno.test("a wrapper is asked for a live session only after it has shown the real claude", async () => {
  await using box = new Sandbox();
  const init = { type: "system", subtype: "init", session_id: "s", claude_code_version: "2.1.358" };
  install(box, "claude", CLAUDE_READY, prints(init, { type: "result", is_error: false }));
  assert.deepEqual([await goesLive(box, claude), box.read("starts")], [false, ""]);
  await using once = new LiveDriver(box, claude);
  await once.oneShot({ text: "hi" });
  assert.equal(await goesLive(box, claude), true);
  install(box, "claude", "# another script");
  assert.deepEqual([await goesLive(box, claude), box.read("starts")], [false, ""]);
});

Deno.test("a CLI that starts a turn unasked is stopped", async () => {
  await using box = new Sandbox();
  const scripts = new Map([
    [claude, [
      `read -r line; ${CLAUDE_READY}; read -r line; id=\${line#*uuid\\":}`,
      `echo '{"type":"command_lifecycle","state":"started","command_uuid":'"\${id%%,*}}"`,
      prints({ type: "result", is_error: false, result: "" }, { type: "system", subtype: "init" }),
    ]],
    [codex, [
      `read -r line; ${codexReady("0.177.3")}`,
      prints(
        { id: 2, result: { thread: { id: "t" } } },
        { method: "turn/completed", params: { threadId: "t", turn: { status: "completed" } } },
        { method: "turn/started", params: { threadId: "t" } },
      ),
    ]],
  ]);
  for (const [provider, script] of scripts) {
    install(box, provider.command, PACKAGES, ...script, "sleep 600");
    await using live = await new LiveDriver(box, provider).open();
    assert.equal((await live.turn("hi")).end.type, "result");
    await until("it is stopped", () => !live.session.usable && !isRunning(live.pid));
  }
});

Deno.test("a command that goes to the background is told from one that only redirects", () => {
  const lines = ["a && b", "a 2>&1 |& b", "a &> log", "a &", "a & b", "setsid a"];
  assert.deepEqual(lines.filter(mayLeaveProcess), ["a &", "a & b", "setsid a"]);
});

Deno.test("codex's command is unquoted only if a known shell runs just that line", () => {
  const host = { env: { SHELL: "/my/fish" } };
  assert.equal(shellLine(`/bin/bash -lc 'echo '"'a \\"b\\"'"' $x'`, host), `echo 'a "b"' $x`);
  assert.equal(shellLine("/my/fish -c ls", host), "ls");
  for (const whole of ["./bash -c 'make'", "/bin/sh -c 'make' more", "/bin/sh -c 'make"]) {
    assert.equal(shellLine(whole, host), whole);
  }
});

Deno.test("only a strict schema goes to codex's API as a format", () => {
  const object = (a, more = {}) => ({
    type: "object",
    properties: { a },
    required: ["a"],
    additionalProperties: false,
    ...more,
  });
  const text = { type: "string" };
  const strict = object({ type: "array", items: object(text) });
  const loose = [
    text,
    object(text, { required: [] }),
    object({ type: "object" }),
    object({ oneOf: [] }),
  ];
  assert.deepEqual([strict, ...loose].filter((schema) => strictSchema(schema, { parseJson })), [
    strict,
  ]);
});
