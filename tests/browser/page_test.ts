import assert from "node:assert/strict";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

Deno.test("without the relay the clocks stop, and after its restart the page says what to do", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page, server } = board;
  box.start(["chat", "Lead", "!sleep 600"]);
  await board.pick("Lead");
  await page.getByText(/^running \d/).waitFor();
  await until("the title counts Lead", async () => /^1 working/.test(await page.title()));
  await page.setViewportSize({ width: 390, height: 800 });
  await server.relay.end();
  await page.getByRole("alert").getByText("isn't answering").waitFor();
  const clock = () => page.getByText(/^running \d/).textContent();
  const stood = await clock();
  assert.equal(await page.title(), "team · lmctl");

  await page.clock.setFixedTime(Date.now() + 3_600_000);
  box.start(["serve", "start", "--port", String(server.port)]);
  await page.getByRole("alert").getByText("no longer valid").waitFor();
  assert.equal(await clock(), stood);
});

Deno.test("a hidden page's title has no count, since it would go stale", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page } = board;
  const hide = (value: boolean) =>
    page.evaluate(
      `Object.defineProperty(document, "hidden", { value: ${value}, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"))`,
    );
  const counts = async () => await page.title() === "1 working · team · lmctl";
  box.start(["chat", "Lead", "!sleep 600"]);
  await until("the title counts Lead", counts);
  await hide(true);
  assert.equal(await page.title(), "team · lmctl");
  await hide(false);
  await until("it counts again", counts);
});

Deno.test("a transcript stays at its end as the message box grows and the window shrinks", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Lead", "a long line\n".repeat(200)]);
  await using board = await openDashboard(box);
  const log = board.page.getByRole("log");
  const atEnd = () =>
    log.evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight < 2);
  await board.pick("Lead");
  await log.getByText("$0.00").nth(1).waitFor();
  await board.input.fill("a line\n".repeat(8));
  await until("it follows the box", atEnd);
  await board.page.setViewportSize({ width: 1000, height: 600 });
  await until("it follows the window", atEnd);
});

Deno.test("pressing Refresh twice, by mouse or by key, ends no session", async () => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page, button } = board;
  const before = box.sessionOf("Lead");
  await board.pick("Lead");
  const { x, y } = (await button("Refresh").boundingBox())!;
  for (const press of [() => page.mouse.click(x + 9, y + 9), () => page.keyboard.press("Enter")]) {
    await press();
    await button("Start a new session").waitFor();
    await press();
    await button("Start a new session").waitFor({ state: "detached" });
  }
  await board.send("!turns");
  await page.locator(".reply").getByText("2", { exact: true }).waitFor();
  assert.equal(box.sessionOf("Lead"), before);
});

Deno.test("code and tables keep their columns, and every letter of the reply", async () => {
  await using box = await Sandbox.seeded();
  const blocks = ["| a | b |\n| 1 | 2 |\n", "```ts\n  <b>x</b>\n\n| c |\n```\n", "```\ncut short"];
  const text = `See ${"```"}this${"```"}:\n| alone |\n\n${blocks.join("and\n")}`;
  await box.ok(["chat", "Lead", text]);
  await using board = await openDashboard(box);
  await board.pick("Lead");
  const reply = board.page.locator(".reply", { hasText: "cut short" });
  assert.equal(await reply.textContent(), text);
  assert.deepEqual(await reply.locator("pre").allTextContents(), blocks);
});

Deno.test("a long alias squeezes no short label, and a usage limit isn't shown as a failure", async () => {
  const alias = "PaymentsInfrastructureSecurityReviewerNumberTwo";
  await using box = await Sandbox.seeded(TEAM.replace("Reviewer", alias));
  await box.ok(["chat", "Lead", `!ask ${alias} !fail upstream_throttled`]);
  await using board = await openDashboard(box);
  const panel = board.page.getByRole("complementary");
  await board.pick(alias);
  await panel.locator(".turn .amber").getByText("usage limit", { exact: true }).waitFor();
  for (const label of [panel.locator(".doing"), panel.getByText("Lead", { exact: true })]) {
    assert.ok(await label.evaluate((label) => label.scrollWidth <= label.clientWidth));
  }
});
