import assert from "node:assert/strict";
import { DocumentedCli } from "./support/documented_cli.ts";
import { documentedConformance } from "./support/documented_conformance.ts";

documentedConformance("lmplayer", { model: "acme/m1", unknownSession: "ses_0199aaaabbbbCCCC" });

Deno.test("lmplayer keeps the user's inline config, comments and all", async () => {
  await using box = await DocumentedCli.withSession("lmplayer");
  const mine = box.write("mine.md", "my own rule. ");
  box.env.OPENCODE_CONFIG_CONTENT = `{ // mine
    "instructions": ["${mine}"], "mcp": { "docs": { "url": "http://127.0.0.1/a//b" } }, }`;
  await box.chat("hello");
  const { rules, config } = box.received();
  assert.match(rules, /^my own rule. You are Lead/);
  assert.equal(config.mcp.docs.url, "http://127.0.0.1/a//b");

  box.env.OPENCODE_CONFIG_CONTENT = "{ broken";
  assert.match((await box.chat("hello")).message, /OPENCODE_CONFIG_CONTENT is not a JSON object/);
});

Deno.test("lmplayer's git tool is no way round allow=, and its retries show", async () => {
  await using box = await DocumentedCli.withSession("lmplayer");
  const outcome = await box.chat("%retry Rate Limited\n%git");
  assert.deepEqual(outcome.denied, ["git"]);
  assert.equal(outcome.usage.costUsd, 0.5);
  const { turns } = await box.json(["tail", "Lead"]);
  assert.match(JSON.stringify(turns.at(-1).events), /"retry","text":"Rate Limited"/);
});

Deno.test("lmplayer takes an effort only if the model has it", async () => {
  await using box = await DocumentedCli.withSession("lmplayer", 'model="acme/m1" effort=high');
  assert.equal(box.received().flags.variant, "high");
  box.edit("team.lmctl", "effort=high", "effort=max");
  assert.match((await box.chat("hello")).message, /can't honour effort "max": it takes high/);
});
