import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam } from "./support/team.ts";

Deno.test("one committed teamfile serves two clones and a git worktree on claude and codex", async () => {
  const recipes = [claude, codex];
  const lines = recipes.map(({ name }) => `alias=${name} provider=${name} session=local`);
  await using team = await RealTeam.create(recipes, lines);
  await team.initGit();
  await team.git(["add", "team.lmctl"]);
  await team.git(["commit", "-m", "team"]);
  const places = [team.dir, `${team.root}/clone`, `${team.root}/tree`];
  await team.git(["clone", ".", places[1]]);
  await team.git(["worktree", "add", places[2]]);

  const sessions = await Promise.all(places.map(async (cwd) => {
    await team.ok(["seed"], { cwd });
    for (const recipe of recipes) {
      const file = `${cwd}/${recipe.name}.txt`;
      const cue = team.model.script(recipe.write(file, cwd), { reply: "written" });
      const chat = ["chat", recipe.name, "--prompt-file", "-"];
      const outcome = await team.json(chat, { cwd, stdin: cue });
      assert.equal(outcome.status, "ok", JSON.stringify(outcome));
      assert.equal(team.read(file).trim(), cwd);
      Deno.removeSync(file);
    }
    const { members } = await team.json(["health"], { cwd });
    return members.map(({ sessionId }) => sessionId);
  }));
  assert.equal(new Set(sessions.flat().filter(Boolean)).size, 6);
  for (const cwd of places) assert.equal(await team.git(["status", "--porcelain"], { cwd }), "");
});
