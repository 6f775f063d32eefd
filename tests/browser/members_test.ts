import assert from "node:assert/strict";
import { stateOf } from "../dashboard/served.ts";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

Deno.test("a team and then a delegation appear live, and Stop ends the whole call", async () => {
  await using box = new Sandbox();
  await using board = await openDashboard(box);
  const { page, row } = board;
  await page.getByText("No teams yet").waitFor();
  await box.seed("team.lmctl", TEAM);
  await row("Reviewer").getByText("idle").waitFor();
  assert.equal(await page.locator(".arrow").count(), 0);

  const chat = box.start(["chat", "Lead", "!ask Coder !sleep 600"]);
  await row("Lead").getByText("waiting for Coder").waitFor();
  await row("Coder").getByText("working").waitFor();
  await row("Coder").locator(".arrow.down.running").waitFor();
  await row("Lead").locator(".bar.running .held").waitFor();
  await page.locator(".tree li", { hasText: "Lead" }).locator("li", { hasText: "Coder" }).waitFor();

  await row("Lead").locator(".bar.running").click();
  await page.locator(".steps").getByText("chat Coder").waitFor();
  await board.button("Stop").click();
  assert.notEqual((await chat.done).code, 0);
  await row("Lead").getByText("stopped").waitFor();
  await row("Coder").getByText("stopped").waitFor();
  await page.getByText("Nothing is running").waitFor();
});

Deno.test("a message sent by keyboard gets its reply, and Refresh starts a session", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page } = board;
  await board.row("Coder").waitFor();
  for (const alias of ["Lead", "Coder"]) {
    await page.keyboard.press("j");
    await page.getByRole("complementary", { name: alias }).waitFor();
  }
  await page.keyboard.type("m!say héllo");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("!spend 0.25\n");
  await page.locator(".reply").getByText("héllo", { exact: true }).waitFor();
  await until("the box is empty", async () => await board.input.inputValue() === "");
  await page.locator(".tile", { hasText: "Spent today" }).getByText("$0.25").waitFor();

  const before = box.sessionOf("Coder");
  await board.button("Refresh").click();
  await board.button("Start a new session").click();
  await page.locator(".turn .kind", { hasText: "refresh" }).waitFor();
  await until("the session is new", () => box.sessionOf("Coder") !== before);

  await page.keyboard.press("Escape");
  await board.input.waitFor({ state: "detached" });
  await page.getByRole("link", { name: "Cost" }).click();
  await page.getByRole("row", { name: /Coder.*n\/a.*\$0\.25/ }).waitFor();
});

Deno.test("a reply holding HTML and a script shows as text", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page } = board;
  const html =
    `<img src=x onerror="document.body.id='ran'"><script>document.body.id='ran'</script><b>x</b>`;
  await board.pick("Lead");
  await board.send(`!say ${html}`);
  await page.locator(".reply").getByText(html, { exact: true }).waitFor();
  assert.equal(await page.locator("body img, body script, .text b, .markdown b, #ran").count(), 0);
});

Deno.test("a busy or failed send shows its error and keeps the text", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page, input } = board;
  box.start(["chat", "Lead", "!sleep 600"]);
  await board.row("Lead").getByText("working").waitFor();
  await board.pick("Lead");
  await board.send("are you there?");
  await page.getByRole("alert").getByText("Lead is busy").waitFor();
  assert.equal(await input.inputValue(), "are you there?");

  await board.pick("Coder");
  await board.send("!fail auth_required");
  await page.getByRole("alert").getByText("back in the box").waitFor();
  await page.locator(".turn").getByText("scripted failure").waitFor();
  assert.equal(await input.inputValue(), "!fail auth_required");

  // The rows move down when this comes, which could make a click miss.
  await board.need("Coder's turn failed").waitFor();
  await board.pick("Lead");
  assert.equal(await input.inputValue(), "are you there?");
  await board.server.relay.end();
  await page.getByRole("status").getByText("Offline").waitFor();
  await input.press("Enter");
  await page.getByRole("alert").getByText("The relay didn't answer").waitFor();
  assert.equal(await input.inputValue(), "are you there?");
});

Deno.test("news keeps the focus, a half-typed message, a selection and the scroll", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Lead", "a long line\n".repeat(200)]);
  await using board = await openDashboard(box);
  const { page, input } = board;
  const log = page.getByRole("log");
  const news = async (text: string) => {
    await box.ok(["chat", "Lead", `!say ${text}`]);
    await page.locator(".reply").getByText(text, { exact: true }).waitFor();
  };
  const gap = () => log.evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight);
  await board.pick("Lead");
  await input.fill("half typed");
  await input.press("ArrowLeft");
  await news("first");
  assert.ok(await gap() < 2, "a log at its end follows");
  await page.keyboard.type("X");
  assert.equal(await input.inputValue(), "half typeXd");

  await page.locator(".reply").getByText("first", { exact: true }).selectText();
  await log.evaluate((log) => log.scrollTop = 300);
  await news("second");
  assert.equal(await page.evaluate("getSelection().toString().trim()"), "first");
  assert.equal(await log.evaluate((log) => log.scrollTop), 300);
});

Deno.test("closing the page doesn't end the turn that it began", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  await board.pick("Lead");
  await board.send("!ask Coder !sleep 600\n!say went on");
  await board.row("Coder").getByText("working").waitFor();
  await board.page.close();
  await box.ok(["stop", "Coder"]);
  await until(
    "Lead ends",
    async () => !["waiting", "working"].includes(await stateOf(box, "Lead")),
  );
  assert.match((await box.json(["tail", "Lead"])).turns.at(-1).replyText, /went on$/);
});

Deno.test("mail for a busy member shows in its lane until it is delivered", async () => {
  await using box = await Sandbox.seeded(TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  await using board = await openDashboard(box);
  const lanes = board.page.getByRole("region", { name: "Lanes" });
  box.start(["chat", "Coder", "!sleep 600"]);
  await board.row("Coder").getByText("working").waitFor();
  await box.ok(["chat", "Lead", "!ask Coder look at the tests"]);
  await lanes.getByText("look at the tests").waitFor();
  await lanes.getByText("Coder is busy").waitFor();
  await box.ok(["stop", "Coder"]);
  await board.row("Coder").locator(".arrow.by-mail").waitFor();
  await lanes.getByText("No mail is queued").waitFor();
});
