import assert from "node:assert/strict";
import { parseTeamfile } from "../../grammar/parse.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("seed leaves the defaults in force, and a clone's members keep their folders", async () => {
  await using box = new Sandbox();
  box.write("app/file", "");
  const defaults = "_DEFAULTS_ provider=mock model=small sessiondir=app";
  box.write("t.lmctl", `${defaults}\n_MEMBER_ alias=A\n_MEMBER_ alias=B sessiondir=""\n`);
  await box.ok(["seed"]);
  const { members, text } = parseTeamfile(box.read("t.lmctl"));
  assert.ok(members.every((member) => member.sessionId && member.model === "small"));
  assert.deepEqual(members.map((member) => member.sessionDir), [box.path("app"), box.dir]);
  assert.doesNotMatch(text, /_MEMBER_.*(model|provider)=/);

  await box.ok(["clone", "t.lmctl", "other/"]);
  assert.equal(
    box.read("other/t.lmctl"),
    `${defaults}\n_MEMBER_ alias=A\n_MEMBER_ alias=B sessiondir="."\n`,
  );
});

Deno.test("lint reports a bad default once, and hire refuses a member that inherits one", async () => {
  await using box = new Sandbox();
  const text = "_DEFAULTS_ provider=mokc rounds=0\n_MEMBER_ alias=A\n_MEMBER_ alias=B\n";
  box.write("t.lmctl", text);
  const { diagnostics } = JSON.parse((await box.run(["lint", "--json"])).stdout);
  assert.deepEqual(diagnostics.map((d: { code: string; line: number }) => [d.code, d.line]), [
    ["invalid-provider", 1],
    ["invalid-rounds", 1],
  ]);
  const { stderr } = await box.run(["hire", "t.lmctl", "C", "--provider", "mock"]);
  assert.match(stderr, /Invalid rounds "0"/);
  assert.equal(box.read("t.lmctl"), text);
});

Deno.test("hire takes a default provider, writes the keys for checks, and can opt out", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", "_DEFAULTS_ provider=mock check=true\n_MEMBER_ alias=A\n");
  await box.ok(["hire", "t.lmctl", "B", "--check", "", "--check-timeout=5m", "--reviewer=A"]);
  assert.match(box.read("t.lmctl"), /alias=B check="" check_timeout=5m reviewer=A\n$/);
});
