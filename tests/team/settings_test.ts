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
