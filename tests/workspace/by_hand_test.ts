import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";

for (const ownHook of [undefined, "reference-transaction"]) {
  const also = ownHook ? `, beside your ${ownHook} hook` : "";
  Deno.test(`a commit that you make in a worktree outlives its folder${also}`, async () => {
    await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock worktree=yes\n");
    if (ownHook) box.writeScript(`.git/hooks/${ownHook}`, '#!/bin/sh\n: > "$HOME/hooked"\n');
    await box.ok(["seed"]);
    const cwd = box.read("team.lmctl").match(/sessiondir=(\S+)/)![1];
    box.write(`${cwd}/mine.txt`, "by hand\n");
    await box.git(["add", "mine.txt"], { cwd });
    await box.git(["commit", "-qm", "By hand"], { cwd });
    Deno.removeSync(cwd, { recursive: true });
    assert.equal(await box.git(["show", "lmctl/team/Coder:mine.txt"]), "by hand");
    assert.equal(box.exists(`${box.home}/hooked`), ownHook !== undefined);
  });
}
