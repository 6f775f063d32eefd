import assert from "node:assert/strict";
import { claude, claudeSubscription } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam } from "./support/team.ts";

/** How each API says that a limit lifts at a time, in seconds since 1970. */
const LIMITS = new Map([
  [claudeSubscription, (at) => ({
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(at),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    },
  })],
  [codex, (at) => ({ body: { error: { type: "usage_limit_reached", resets_at: at } } })],
]);

for (const [recipe, limit] of LIMITS) {
  Deno.test(`${recipe.name} reports a usage limit with the time that it lifts`, async () => {
    await using team = await RealTeam.create([recipe], [`alias=Lead provider=${recipe.name}`]);
    await team.seedAll();
    const at = Math.floor(Date.now() / 1000) + 7200;
    const outcome = await team.tryChat("Lead", team.model.script({ status: 429, ...limit(at) }));
    assert.equal(outcome.errorKind, "upstream_throttled");
    const late = new Date(outcome.resetAt) - at * 1000;
    assert.ok(late >= 0 && late <= 60_000, JSON.stringify(outcome));
  });
}

for (const recipe of [claude, codex]) {
  Deno.test(`${recipe.name} is stopped in mid-turn once it has spent its budget`, async () => {
    await using team = await RealTeam.create([recipe], [
      `alias=Lead provider=${recipe.name} model=${recipe === codex ? "gpt-5.5" : recipe.model}`,
    ]);
    await team.seedAll();
    const costly = { shell: "ls", usage: { output: 50_000 } };
    // The model never ends this turn, so only the budget can.
    const cue = team.model.script(costly, costly, { wait: () => new Promise(() => {}) });
    const outcome = await team.json(["chat", "team.lmctl:Lead", "--budget", "0.1", cue]);
    assert.equal(outcome.errorKind, "budget_exceeded");
  });
}
