import assert from "node:assert/strict";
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
    `error: Cannot read ${path}:2: invalid value: daily_budget_usd = $5\n` +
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
