import assert from "node:assert/strict";
import { checkSettings } from "../../team/base/settings/check.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a setting under a shortened name is refused, and never ignored", async () => {
  await using box = await Sandbox.seeded();
  for (
    const [line, meant] of [
      ["daily_budget = 5", "daily_budget_usd"],
      ["max_budget = 5", "daily_budget_usd"],
      ["[budget]\ndaily = 5", "daily_budget_usd"],
      ["LMCTL_MAX_CALL_DEPTH = 2", "max_call_depth"],
      ["mailboxQueue = true", "mailbox_queue_enabled"],
    ]
  ) {
    box.write(`${box.lmctlHome}/config.toml`, line);
    assert.match(await box.fails(["chat", "Lead", "hi"]), new RegExp(`did you mean "${meant}"`));
  }
});

Deno.test("settings are read past no-break spaces and another program's keys", async () => {
  await using box = await Sandbox.seeded();
  const config =
    "enabled = true\nthinking_budget = 9\nmailbox_queue_poll_ms = 5\ndaily_budget_usd\u00A0=\u00A00";
  box.write(`${box.lmctlHome}/config.toml`, config);
  assert.match(await box.fails(["chat", "Lead", "hi"]), /daily_budget_usd of \$0\.00 is reached/);
});

Deno.test("a no-break space inside a string is kept", async () => {
  for (const quote of ["'", '"', "'''", '"""']) {
    const text = `# it's\nnotify\u00A0=\u00A0${quote}say a\u00A0b${quote}\u00A0# "`;
    const { notify } = await checkSettings("config", new TextEncoder().encode(text));
    assert.equal(notify, "say a\u00A0b");
  }
});

Deno.test("a cap that is written as a table, a list or a date is refused", async () => {
  await using box = await Sandbox.seeded();
  for (const value of ["{ amount = 5 }", "[5]", "2026-01-01"]) {
    box.write(`${box.lmctlHome}/config.toml`, `daily_budget_usd = ${value}`);
    assert.match(await box.fails(["chat", "Lead", "hi"]), /daily_budget_usd in .* be an amount/);
  }
});

Deno.test("a syntax error shows its own line and no other, and an encoding is named", async () => {
  await using box = await Sandbox.seeded();
  const path = `${box.lmctlHome}/config.toml`;
  box.write(path, 'api_key = "secret"\r\ndaily_budget_usd = $5\r\ntoken = "secret"');
  assert.equal(
    await box.fails(["chat", "Lead", "hi"]),
    `error: Cannot read ${path}:2: unexpected character: daily_budget_usd = $5\n` +
      "hint: it is TOML, as in `daily_budget_usd = 2.50` or `mailbox_queue_enabled = true`\n",
  );
  box.write(path, Uint8Array.of(0x23, 0xe9));
  assert.match(await box.fails(["chat", "Lead", "hi"]), /config\.toml: it isn't UTF-8 text/);
});

Deno.test("a setting takes dollars in every form that a teamfile does", async () => {
  await using box = await Sandbox.seeded();
  const env = { LMCTL_DAILY_BUDGET_USD: "0 USD" };
  assert.match(await box.fails(["chat", "Lead", "hi"], { env }), /of \$0\.00 is reached/);
});

Deno.test("a bad value is refused by its key and line, and no account's value is shown", async () => {
  for (
    const [text, says] of [
      ["max_warm = 2\rmax_call_depth = 0", /max_call_depth in config:2/],
      ["max_warm = 2\n\nkeep_warm = 'soon'", /keep_warm in config:3 is "soon"/],
      ['[prices."m"]\ninput = 1\noutput = "1,5"', /prices\.m\.output in config:3 must be dollars/],
      ['[prices."m"]\ninput = -1\noutput = 1', /prices\.m\.input in config:2 must be/],
      ["\n[prices.m]\ninput = 1", /prices\.m\.output is missing in config:2/],
      ["[prices.m]\ninput = 1\nouput = 1", /prices\.m\.ouput in config:3.*did you mean "output"/s],
      ["[prices.gpt-5.5]\ninput = 1\noutput = 1", /config:1.*needs quotes/s],
      ["[account.a]\nenv = { A = 'secret' }", /\[account\] in config:1.*\[accounts\.NAME\]/s],
      ["[mcp_servers.a]\ncommand = 'x'", /did you mean \[mcp\.NAME\]/],
      ["[accounts.a]\nA_KEY = 'secret'", /accounts\.a\.A_KEY in config:2.*takes env, env_from/s],
      ["[accounts.a]\nenv = 'secret'", /accounts\.a\.env in config:2 must be a table/],
      ["[accounts.a]\nenv = { A = secret }", /config:2: unexpected character: env = …/],
      [
        "[accounts.a.env_from]\nA = 'B'\nC = 'my-secret'",
        /env_from\.C in config:3 must be the name/,
      ],
      [
        "[accounts.a.env]\nLMCTL_HOME = 'secret'",
        /LMCTL_HOME in config:2 must be a variable other/,
      ],
      ["[accounts.a]\ndaily_budget_usd = 5", /config:2.*above any \[table\]/s],
      [
        "[mcp.a]\ncommand = 'x'\nargs = [\n  'secret',\n  2,\n]",
        /mcp\.a\.args in config:3 must be/,
      ],
      ["[mcp.lmctl]\ncommand = 'x'", /mcp\.lmctl in config:1 must be named otherwise/],
    ]
  ) {
    await assert.rejects(checkSettings("config", new TextEncoder().encode(text)), (error) => {
      assert.match(error.explanation, says);
      assert.doesNotMatch(error.explanation, /secret/);
      return true;
    });
  }
});
