import assert from "node:assert/strict";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { openStore } from "../support/store.ts";
import { openDashboard } from "./browser.ts";
import { addScriptedProvider, play, startQuestion } from "./scripted.ts";

const HOSTILE = `<img src=x onerror="document.body.id='ran'">`;

Deno.test("what needs you shows across teams, and can be acted on", async (t) => {
  await using box = new Sandbox();
  await addScriptedProvider(box);
  await box.seed("other.lmctl", "_MEMBER_ alias=Far provider=mock budget=1\n");
  await box.seed(
    "team.lmctl",
    `${TEAM}_MEMBER_ alias=Asker provider=scripted\n_MEMBER_ alias=Talker provider=scripted\n` +
      "_MEMBER_ alias=Other teamfile=other.lmctl\n",
  );
  await using board = await openDashboard(box);
  const { page, need, row, button, input } = board;
  const home = () => board.visit({ team: box.path("team.lmctl") });
  const calm = () => board.card("Needs you").waitFor({ state: "detached" });
  const reply = (text: string) => page.locator(".reply").getByText(text).waitFor();
  await home();

  await t.step(
    "another team's bad login is in the title and its chip, until dismissed",
    async () => {
      await box.run(["chat", "other.lmctl:Far", "!fail auth_required"]);
      const chip = page.locator(".chip", { hasText: "other" });
      await chip.locator(".is-failed").waitFor();
      assert.match(await page.title(), /^\(1\) Needs you/);
      await need("Far's turn failed").getByRole("link").click();
      await page.getByRole("complementary", { name: "Far" }).getByText("scripted failure")
        .waitFor();
      await need("Far's turn failed").getByRole("button", { name: "Dismiss" }).press("Enter");
      await calm();
      await page.reload();
      await chip.locator(".is-idle").waitFor();
      assert.doesNotMatch(await page.title(), /Needs/);
      await home();
    },
  );

  await t.step("a teamfile= member works when its target does", async () => {
    const chat = box.start(["chat", "other.lmctl:Far", "!sleep 600"]);
    await row("Other").getByText("working").waitFor();
    await box.ok(["stop", "other.lmctl:Far"]);
    await chat.done;
  });

  await t.step("a cap that is reached leads to the cap, beside its sum", async () => {
    await box.run(["chat", "other.lmctl:Far", "!spend 1.5"]);
    await box.run(["chat", "other.lmctl:Far", "hello"]);
    await need("budget=").getByRole("link").click();
    await board.card("Caps").locator(".reached").getByText("$1.50 of $1.00").waitFor();
    await home();
    await need("budget=").getByRole("button", { name: "Dismiss" }).click();
    await calm();
  });

  await t.step("a question is answered in place, and is only text", async () => {
    const asking = await startQuestion(box, "team.lmctl:Asker", [
      `Ship ${HOSTILE}?`,
      "--choices",
      "Yes,No",
    ]);
    await need("Asker asks").getByText(`Ship ${HOSTILE}?`).waitFor();
    await button("Yes").waitFor();
    await page.getByRole("textbox", { name: "Answer to Asker" }).pressSequentially("just so\n");
    assert.match((await asking.done).stdout, /just so/);
    await calm();
  });

  await t.step("an approval shows its exact command, and is allowed or denied", async () => {
    await board.pick("Reviewer");
    await board.send(`!run echo ${HOSTILE} \u202eevil`);
    await need("Reviewer needs approval").getByText(`echo ${HOSTILE} \\u{202e}evil`).waitFor();
    await page.getByRole("textbox", { name: "Why Reviewer is denied" }).fill("not today");
    await button("Deny").press("Enter");
    await reply("not today");
    await board.send("!run make all");
    await need("make all").getByRole("button", { name: "Allow", exact: true }).press("Enter");
    await reply("ran make all");
    // The rows move up when the card goes, which could make a click miss.
    await calm();
    await board.pick("Coder");
    await board.send("!run make docs");
    await need("make docs").getByRole("button", { name: "Always allow" }).click();
    await reply("ran make docs");
    assert.match(box.read("team.lmctl"), /Coder.*unconfined="make docs"/);
    assert.equal(await page.locator("body img, #ran").count(), 0);
  });

  await t.step("a busy member can be steered, and the busy notice goes with its turn", async () => {
    const chat = box.start(["chat", "team.lmctl:Lead", "!sleep 600"]);
    await row("Lead").getByText("working").waitFor();
    await board.pick("Lead");
    await board.send("!say turned");
    const busy = page.getByRole("alert").getByText("Lead is busy");
    await busy.waitFor();
    await box.ok(["steer", "team.lmctl:Lead", "!say enough"]);
    await chat.done;
    await busy.waitFor({ state: "detached" });

    const again = box.start(["chat", "team.lmctl:Lead", "!sleep 600"]);
    await button("Steer").waitFor();
    await input.press("Control+Enter");
    assert.match((await again.done).stdout, /turned/);
    await until("the box is empty", async () => await input.inputValue() === "");
  });

  await t.step("text shows as it streams, with each command's exit code and output", async () => {
    await board.pick("Talker");
    await board.send(
      play(
        box,
        { type: "tool", name: "Bash", detail: "deno test" },
        { type: "tool_result", exitCode: 3, output: `\x1b[31m${HOSTILE}\x1b[0m` },
        { type: "delta", text: "Half a sen" },
        { until: box.path("go") },
        { type: "result", text: "Half a sentence." },
      ),
    );
    await page.locator(".streaming").getByText("Half a sen").waitFor();
    await page.getByText("exit 3").waitFor();
    assert.equal(await page.locator(".steps .output").textContent(), HOSTILE);
    box.write("go", "");
    await reply("Half a sentence.");
    assert.equal(await page.locator(".streaming").count(), 0);
  });

  await t.step("a member whose line is deleted can be stopped, which needs nobody", async () => {
    const teamfile = box.read("team.lmctl");
    const chat = box.start(["chat", "team.lmctl:Coder", "!sleep 600"]);
    await row("Coder").getByText("working").waitFor();
    box.edit("team.lmctl", /.*alias=Coder.*\n/, "");
    await row("Coder").getByText("no longer listed").waitFor();
    await board.pick("Coder");
    await button("Stop").click();
    assert.notEqual((await chat.done).code, 0);
    box.write("team.lmctl", teamfile);
    await row("Coder").getByText("stopped").waitFor();
    await page.locator(".turn").getByText("Stopped", { exact: true }).waitFor();
    await calm();
  });

  await t.step("a broken line shows its error", async () => {
    box.edit("team.lmctl", "alias=Coder", "alias=Coder access=everything");
    await row("Coder").getByText("its line has an error").waitFor();
    await need("team.lmctl has an error").getByText("everything").waitFor();
    await page.getByRole("complementary").getByRole("alert").getByText("everything").waitFor();
  });
});

Deno.test("a held-up pull request offers its command, and no retry that would be refused", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["task", "add", "Ship it"]);
  const trouble = { cause: "its branch was deleted", needsYou: true, since: Date.now() };
  using db = openStore(box);
  db.exec("UPDATE tasks SET state = 'landed'");
  db.prepare("INSERT INTO pull_requests (task_id, state, json) VALUES (1, 'open', ?)")
    .run(JSON.stringify({ taskId: 1, state: "open", trouble }));
  await using board = await openDashboard(box);
  const need = board.need("The pull request of t1 is held up");
  await need.locator(".command").getByText("lmctl task show t1").waitFor();
  assert.equal(await need.getByRole("button", { name: "Retry" }).count(), 0);
});

Deno.test("stalled mail is delivered from the list", async () => {
  await using box = await Sandbox.seeded(TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  box.start(["chat", "Coder", "!sleep 600"]);
  box.env.LMCTL_MAILBOX_QUEUE_ENABLED = "false";
  await using board = await openDashboard(box);
  await board.row("Coder").getByText("working").waitFor();
  await box.ok(["chat", "Lead", "!ask Coder !say late"], {
    env: { LMCTL_MAILBOX_QUEUE_ENABLED: "true" },
  });
  await box.ok(["stop", "Coder"]);
  await board.need("is stalled").getByRole("button", { name: "Deliver" }).click();
  // The rows move up when the card goes, which could make a click miss.
  await board.card("Needs you").waitFor({ state: "detached" });
  await board.pick("Coder");
  await board.page.locator(".reply").getByText("late", { exact: true }).waitFor();
  await board.card("Needs you").waitFor({ state: "detached" });
});
