import assert from "node:assert/strict";
import { openDashboard } from "../browser/browser.ts";
import { until } from "../support/sandbox.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { held } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

for (const recipe of [claude, codex]) {
  Deno.test(`a member on ${recipe.name} is steered, stopped and approved from the page`, async (t) => {
    const line = `alias=Coder provider=${recipe.name} model=${recipe.model} allow="sh work.sh"`;
    await using team = await RealTeam.create([recipe], [line]);
    team.write("work.sh", "echo > started; exec sleep 600");
    team.write("mark.sh", 'echo x >> "$HOME/$1"');
    await team.seedAll();
    await using board = await openDashboard(team);
    const { model } = team;
    const { page, button, input, need } = board;
    const reply = (text: string) =>
      page.locator(".reply").getByText(text, { exact: true }).waitFor();
    const times = (text: string) =>
      JSON.stringify(model.requests.at(-1).messages).split(text).length - 1;
    await board.pick("Coder");

    await t.step("a steer is queued until the model has it, and reaches it once", async () => {
      const first = held({ reply: "too soon" });
      await board.send(model.script(first.step));
      await first.arrived;
      const cue = model.script({ reply: "went the other way" });
      await input.fill(cue);
      await button("Steer").click();
      await page.getByText("Queued: it gets this at its next step.").waitFor();
      first.release();
      await reply("went the other way");
      await page.locator(".queued").waitFor({ state: "detached" });
      assert.equal(times(cue), 1);
    });

    await t.step("Stop ends the turn and its command, and keeps the session", async () => {
      const sleepers = async () => {
        const { stdout } = await team.spawn(`${team.bin}/ps`, ["axeww"]).done;
        return stdout.split("\n").filter((row) =>
          / sleep 600 /.test(row) && row.includes(team.root)
        );
      };
      const cue = model.script({ shell: "sh work.sh" }, held().step);
      await board.send(cue);
      await until("it sleeps", async () => team.exists("started") && (await sleepers()).length);
      await button("Stop").click();
      await page.locator(".turn").getByText("Stopped", { exact: true }).waitFor();
      await board.row("Coder").getByText("stopped").waitFor();
      assert.deepEqual(await sleepers(), []);
      await board.send(model.script({ reply: "whole" }));
      await reply("whole");
      assert.equal(times(cue), 1);
    });

    await t.step("commands are allowed, denied with a reason, and allowed for good", async () => {
      // codex asks only when the model wants out of the sandbox.
      const input = recipe === claude
        ? {}
        : { sandbox_permissions: "require_escalated", justification: "why" };
      const names = ["once", "never", "always", "always"];
      const steps = names.map((name) => ({ shell: `sh mark.sh ${name}`, input }));
      await board.send(model.script(...steps, { reply: "marked" }));
      const press = (name: string, label: string) =>
        need(`sh mark.sh ${name}`).getByRole("button", { name: label, exact: true }).click();
      await press("once", "Allow");
      await need("sh mark.sh never").getByRole("textbox").fill("not today");
      await press("never", "Deny");
      await press("always", "Always allow");
      await reply("marked");
      assert.equal(times("not today"), 1);
      assert.equal(team.pair("Coder", "unconfined"), "sh mark.sh always");
      const marks = (name: string) =>
        team.exists(`../home/${name}`) && team.read(`../home/${name}`);
      assert.deepEqual(names.slice(0, 3).map(marks), ["x\n", false, "x\nx\n"]);
    });
  });
}
