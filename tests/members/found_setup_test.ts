import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const TEAM = `_DEFAULTS_ provider=mock
_MEMBER_ alias=Lead
_MEMBER_ alias=Coder
_MEMBER_ alias=Own setup=true
_MEMBER_ alias=None setup=""
`;

const SANDBOX_ON = { LMCTL_SANDBOX: "true" };

Deno.test("a member with no setup= gets plan's, and only a person's seed chooses it again", async () => {
  await using box = new Sandbox();
  box.write("package-lock.json", "{}");
  await box.seed("team.lmctl", TEAM);
  const told = async (...args: string[]) => (await box.run(args)).stderr;
  assert.equal(await told("chat", "Coder", "hi"), "");

  // The grants are now like those of an earlier release.
  Object.assign(box.env, SANDBOX_ON);
  assert.match(await told("chat", "Coder", "hi"), /^warning: .* no setup= gets `npm ci`.*\n$/);
  assert.equal(await told("seed"), "");
  box.write("yarn.lock", "");
  assert.equal(await told("chat", "Coder", "hi"), "");
  assert.match(await told("seed"), /^notice: .* gets `yarn install/);
});

Deno.test("a hired line gets no folder that its caller can't see, and no check as its set-up", async () => {
  await using box = await Sandbox.seeded(`${TEAM}_MEMBER_ alias=Tested check=false\n`, SANDBOX_ON);
  for (const [alias, pair] of [["Far", `sessiondir=${box.home}`], ["Sets", 'setup="false"']]) {
    box.edit("team.lmctl", /$/, `_MEMBER_ alias=${alias} sessionid=${alias} ${pair}\n`);
    const reply = await box.ok(["chat", "Lead", `!ask ${alias} hi`]);
    assert.ok(reply.includes(`asks for more than was confirmed: ${pair}`), reply);
  }
});

Deno.test("a hired line can't run on a provider that confines less than its caller's", async () => {
  await using box = await Sandbox.seeded(TEAM, SANDBOX_ON);
  box.program("kimi", ["false"]);
  box.edit("team.lmctl", /$/, "_MEMBER_ alias=New provider=kimi sessionid=new\n");
  assert.match(await box.ok(["chat", "Lead", "!ask New hi"]), /kimi can't be kept to the sandbox/);
});
