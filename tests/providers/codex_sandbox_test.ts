import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { sandboxFor } from "../../providers/codex/sandbox.ts";

Deno.test("a pipe in place of one of git's pointer files doesn't hold up codex's start", async () => {
  const dir = Deno.realPathSync(Deno.makeTempDirSync());
  using _dir = { [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }) };
  const own = join(dir, "own");
  Deno.mkdirSync(own);
  Deno.writeTextFileSync(join(dir, ".git"), `gitdir: ${own}\n`);
  Deno.writeTextFileSync(join(own, "HEAD"), "ref: refs/heads/main\n");
  execFileSync("mkfifo", [join(own, "commondir")]);
  const turn = { dir, access: "edit", allow: ["git commit"], writable: [] };
  assert.deepEqual((await sandboxFor(turn, {})).dirs, [own]);
});
