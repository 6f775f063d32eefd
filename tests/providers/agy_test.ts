import assert from "node:assert/strict";
import { DocumentedCli } from "./support/documented_cli.ts";
import { documentedConformance } from "./support/documented_conformance.ts";

documentedConformance("agy", {
  model: "gemini-3.8-flash",
  unknownSession: "0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000",
});

Deno.test("lint warns of agy's terms, and that a reader can't call teammates", async () => {
  await using box = new DocumentedCli("agy", "access=read");
  const output = await box.ok(["lint", "team.lmctl"]);
  assert.match(output, /can cost you the account/);
  assert.match(output, /access=read can't call teammates/);
});

Deno.test("agy gets the effort, no time limit, and lmctl in its shell", async () => {
  await using box = await DocumentedCli.withSession("agy", "effort=high");
  assert.equal((await box.chat("%shell lmctl chat Mate '!say hi'")).replyText, "hi");
  const { flags } = box.received();
  assert.deepEqual(
    [flags.effort, flags["print-timeout"], flags["disable-slash-commands"]],
    ["high", "0", true],
  );
});
