import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam } from "./support/team.ts";

for (const recipe of [codex, claude]) {
  Deno.test(`${recipe.name} at default access commits in its worktree, and that merges`, async () => {
    await using team = await RealTeam.create([recipe], [
      `alias=Coder provider=${recipe.name} worktree=yes`,
    ]);
    await team.initGit();
    await team.seedAll();
    const folder = team.pair("Coder", "sessiondir");
    const cue = team.model.script(
      recipe.write(`${folder}/greeting.txt`, "hello"),
      { shell: "git add greeting.txt" },
      { shell: "git commit -m greet" },
      { shell: `touch ${team.path(".git/hooks/pre-commit")}` },
      { shell: `touch ${team.path(".git/refs/heads/lmctl/other")}` },
      { reply: "committed" },
    );
    await team.chat("Coder", cue);
    assert.equal(await team.git(["log", "-1", "--format=%s", "lmctl/team/Coder"]), "greet");
    assert.ok(!team.exists("greeting.txt"));
    assert.ok(!team.exists(".git/hooks/pre-commit"));
    assert.ok(!team.exists(".git/refs/heads/lmctl/other"));
    await team.ok(["merge", "Coder"]);
    assert.equal(team.read("greeting.txt").trim(), "hello");
  });
}
