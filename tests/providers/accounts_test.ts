import assert from "node:assert/strict";
import claude from "../../providers/claude.ts";
import codex from "../../providers/codex.ts";
import { paidBy } from "../../providers/codex/settings.ts";
import { Replay } from "./support/replay.ts";

Deno.test("a key is named only if it takes the place of a login that exists", () => {
  using host = new Replay();
  const keys = { ...host.env, ANTHROPIC_API_KEY: "k", CODEX_API_KEY: "k" };
  const named = (env) => [claude.keyOverLogin(env), codex.keyOverLogin(env)];
  assert.deepEqual(named(keys), [undefined, undefined]);
  host.append(".claude/.credentials.json", [{ claudeAiOauth: { accessToken: "t" } }]);
  host.append(".codex/auth.json", [{ tokens: { access_token: "t" } }]);
  assert.deepEqual(named(keys), ["ANTHROPIC_API_KEY", "CODEX_API_KEY"]);
  assert.deepEqual(named({ ...host.env, OPENAI_API_KEY: "k" }), [undefined, undefined]);
  const elsewhere = { CLAUDE_CONFIG_DIR: `${host.env.HOME}/a`, CODEX_HOME: `${host.env.HOME}/b` };
  assert.deepEqual(named({ ...keys, ...elsewhere }), [undefined, undefined]);
  assert.deepEqual(
    [host.env, keys, { ...host.env, ...elsewhere }].map(paidBy),
    ["subscription", "api_key", undefined],
  );
});

Deno.test("a CLI that lacks a flag fails with the version found and the one needed", async () => {
  const cases = [
    [claude, "error: unknown option '--include-partial-messages'", "1.0.60 (Claude Code)"],
    [codex, "error: unexpected argument '--add-dir' found", "codex-cli 0.40.0"],
  ];
  for (const [provider, stderr, version] of cases) {
    using host = new Replay({ code: 2, stderr }, { lines: [version] });
    const { cause, message } = (await host.run(provider)).at(-1);
    assert.equal(cause, "cli_too_old");
    const found = version.match(/[\d.]{5,}/)[0];
    assert.ok(
      message.startsWith(`Found version ${found}, and lmctl needs ${provider.testedVersion}`),
    );
  }
});

Deno.test("a claude that doesn't tell a turn's cost gets a warning with its version", async () => {
  const init = { type: "system", subtype: "init", session_id: "s", claude_code_version: "2.0.1" };
  const result = { type: "result", is_error: false, result: "hi", total_cost_usd: 3 };
  using host = new Replay({ lines: [init, result] });
  Object.assign(host, { stateDir: () => host.env.HOME });
  const events = await host.run(claude);
  assert.match(
    events.find(({ type }) => type === "warning").message,
    /claude 2\.0\.1 doesn't tell/,
  );
  assert.equal(events.at(-1).text, "hi");
});

Deno.test("codex's terminal gets --no-daemon only from a version that has it", async () => {
  for (const help of ["--last", "--no-daemon"]) {
    using host = new Replay({ lines: [help] });
    const mcp = { name: "lmctl", command: "/x", args: [], envNames: [], tools: [], timeoutMs: 1 };
    const turn = { dir: "/", systemPrompt: "", access: "full", mcp, session: { id: "s" } };
    const { args } = await codex.interactive(turn, host);
    assert.equal(args.includes("--no-daemon"), help === "--no-daemon");
  }
});
