import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";

const OPEN = `_DEFAULTS_ provider=mock expose="data,5432,$DB"
_MEMBER_ alias=Lead expose=""
_MEMBER_ alias=Coder unconfined="git push"
`;

function notice(box: Sandbox): string {
  return `confirmed for Coder: expose="${box.path("data")},5432,$DB", unconfined="git push"\n`;
}

Deno.test("every seed prints what a grant opens, and an earlier grant opens nothing", async () => {
  await using box = new Sandbox();
  box.write("data/rows", "");
  await box.seed("team.lmctl", "_MEMBER_ alias=Coder provider=mock\n");
  box.edit("team.lmctl", "alias=Coder", 'alias=Coder expose="data,5432,$DB" unconfined="git push"');
  const { errorKind, message } = await box.json(["chat", "Coder", "hi"]);
  assert.equal(errorKind, "access_denied");
  assert.match(message, /unconfined="git push", expose=".*\/data,5432,\$DB"/);
  for (const _ of [1, 2]) assert.equal((await box.run(["seed"])).stderr, `notice: ${notice(box)}`);
  await box.ok(["chat", "Coder", "hi"]);
});

Deno.test("only the first task run prints what the grants open", async () => {
  await using box = new Sandbox();
  box.write("data/rows", "");
  box.write("team.lmctl", OPEN);
  assert.equal((await box.run(["task", "run"])).stderr, `notice: ${notice(box)}`);
  assert.equal((await box.run(["task", "run"])).stderr, "");
});

Deno.test("a link that is swapped under an exposed path is a change to the grant", async () => {
  await using box = new Sandbox();
  box.write("data/rows", "");
  box.write("../private/key", "made up");
  await box.seed("team.lmctl", OPEN);
  Deno.removeSync(box.path("data"), { recursive: true });
  Deno.symlinkSync(box.path("../private"), box.path("data"));
  assert.match(await box.fails(["chat", "Coder", "hi"]), /was confirmed: expose=".*\/private"/);
});

Deno.test("what would undo the sandbox is refused by lint, by hire and at a turn", async () => {
  await using box = await Sandbox.seeded("_MEMBER_ alias=Coder provider=mock\n");
  const before = box.read("team.lmctl");
  Deno.symlinkSync(box.home, box.path("link"));
  for (const item of ["~", "/", "link:rw", join(box.lmctlHome, "logs"), "/proc/1", "/run"]) {
    const hire = ["hire", "team.lmctl", "New", "--provider", "mock", "--expose", item];
    assert.match(await box.fails(hire), /can't be exposed: it opens /, item);
  }
  assert.equal(box.read("team.lmctl"), before);
  box.edit("team.lmctl", "alias=Coder", "alias=Coder expose=~");
  assert.equal((await box.json(["lint"])).diagnostics[0].code, "forbidden-expose");
  assert.match(await box.fails(["chat", "Coder", "hi"]), /can't have expose=.*whole home folder/);
});

Deno.test("a line that nobody confirmed opens nothing", async () => {
  await using box = await Sandbox.seeded("_MEMBER_ alias=Lead provider=mock\n");
  const flags = ["--provider", "mock", "--expose", "network", "--unconfined", "git push"];
  await box.ok(["hire", "team.lmctl", "New", ...flags]);
  assert.match(
    await box.fails(["refresh", "New"]),
    /more than was confirmed: unconfined="git push", expose="network"/,
  );
});
