/** These need the bundled program: source files keep no result. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox, TEAM } from "../support/sandbox.ts";

const ASK = "!say hello";

/** Changes each kept result, so that a command shows whether it used one. */
function tamper(box: Sandbox, change: (kept: string) => string) {
  const folder = join(box.lmctlHome, "parsed");
  for (const { name } of Deno.readDirSync(folder)) {
    box.write(join(folder, name), change(box.read(join(folder, name))));
  }
}

const renameCoder = (kept: string) => kept.replace('"alias":"Coder"', '"alias":"Kept"');

async function parsedOnce() {
  const box = await Sandbox.seeded();
  await box.ok(["health"]);
  return box;
}

Deno.test("a teamfile that hasn't changed isn't parsed again", async () => {
  await using box = await parsedOnce();
  tamper(box, renameCoder);
  assert.match(await box.ok(["health"]), /Kept/);
});

Deno.test("what another build parsed, or a damaged result, is not used", async () => {
  await using box = await parsedOnce();
  const ofOtherBuild = (kept: string) => renameCoder(kept).replace('"build":"', '"build":"0');
  for (const change of [ofOtherBuild, (kept: string) => kept.slice(0, 100), () => "null"]) {
    tamper(box, change);
    assert.equal(await box.ok(["chat", "Coder", ASK]), "hello");
  }
});

Deno.test("an edit is seen even if its text has the same slot, size and time", async () => {
  await using box = await parsedOnce();
  const { mtime } = Deno.statSync(box.path("team.lmctl"));
  // These two names have the same checksum.
  for (const alias of ["Aa", "BB"]) {
    box.edit("team.lmctl", /alias=(Coder|Aa)/, `alias=${alias}`);
    Deno.utimeSync(box.path("team.lmctl"), mtime, mtime);
    assert.equal(await box.ok(["chat", alias, ASK]), "hello");
  }
});

Deno.test("a result that can't be kept stops nothing, and reading creates no LMCTL_HOME", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", TEAM);
  await box.ok(["clone", "team.lmctl", "copy.lmctl"]);
  assert.equal(box.exists(box.lmctlHome), false);
  box.write(join(box.lmctlHome, "parsed"), "a file in the folder's place");
  await box.ok(["seed", "team.lmctl"]);
});
