import assert from "node:assert/strict";
import { openDashboard } from "../browser/browser.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam, said } from "./support/team.ts";

for (const recipe of [claude, codex]) {
  Deno.test(`a task on ${recipe.name} is added, run, read and changed from the page`, async () => {
    const line = `alias=Coder provider=${recipe.name} model=${recipe.model}`;
    await using team = await RealTeam.create([recipe], [`${line} check="grep ello greeting.txt"`]);
    team.write("greeting.txt", "hello\n");
    await team.initGit();
    await team.git(["add", "greeting.txt"]);
    await team.git(["commit", "-m", "Greet"]);
    await team.seedAll();
    await using board = await openDashboard(team);
    const { page, button, card } = board;
    const { model } = team;
    const writing = (text: string, message: string) =>
      model.script({ shell: `echo ${text} > greeting.txt` }, {
        reply: `Done.\nCOMMIT: ${message}`,
      });
    const startRun = async () => {
      await button("Start a run…").click();
      await button("Start the run").click();
    };

    await board.tab("Tasks");
    await page.getByRole("textbox", { name: "New task" })
      .fill(`Greet the world\n${writing("hello world", "Greet everyone")}`);
    await button("Add task").click();
    await startRun();
    await page.getByRole("link", { name: "Review 1 task" }).click();
    await card("Task t1").getByText("grep ello greeting.txt passed").waitFor();
    await page.locator(".added", { hasText: "hello world" }).click();
    const cue = writing("Hello, world", "Greet everyone politely");
    await page.getByRole("textbox", { name: "Comment" }).fill(`Use a capital. ${cue}`);
    await page.getByRole("button", { name: "Ask for a change" }).click();
    await button("Send").click();
    await startRun();
    await card("Your review").getByText("1 unread").waitFor();
    await page.getByRole("link", { name: "Greet the world" }).click();
    await page.locator(".added", { hasText: "Hello, world" }).waitFor();
    await page.getByRole("group", { name: "Commit message" }).getByText("politely").waitFor();

    const [revision] = model.received(cue);
    assert.match(said(revision, "user"), /greeting\.txt:1\n> hello world\nUse a capital\./);
    assert.match(said(revision, "assistant"), /COMMIT: Greet everyone/, "one session");
    const branch = "lmctl/team/landed";
    assert.equal(
      await team.git(["log", "--format=%s", `main..${branch}`]),
      "Greet everyone politely",
    );
    assert.equal(await team.git(["show", `${branch}:greeting.txt`]), "Hello, world");
  });
}
