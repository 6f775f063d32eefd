import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { copilot } from "./support/clis/copilot.ts";
import { kimi } from "./support/clis/kimi.ts";
import { pi } from "./support/clis/pi.ts";
import { delegate } from "./support/script.ts";
import { RealTeam, said } from "./support/team.ts";

const CHAIN = [claude, codex, copilot, pi, kimi];

Deno.test("a message goes down a chain of five vendors, and its answer comes back", async () => {
  // Each names its model: left to choose, a CLI might pick another vendor's by its dummy key.
  const lines = CHAIN.map(({ name, model }) => `alias=${name} provider=${name} model=${model}`);
  await using team = await RealTeam.create(CHAIN, lines);
  await team.seedAll();
  const cues = [team.model.script({ reply: "the far end answers" })];
  for (const { name } of CHAIN.slice(1).reverse()) {
    cues.unshift(team.model.script(delegate(name, cues[0])));
  }

  assert.match((await team.chat(CHAIN[0].name, cues[0])).replyText, /the far end answers/);
  for (const [i, { name }] of CHAIN.slice(0, -1).entries()) {
    assert.match(team.model.results(cues[i])[0], /the far end answers/);
    assert.match(
      said(team.model.received(cues[i + 1])[0], "user"),
      new RegExp(`Message from ${name}:`),
    );
  }
});
