import assert from "node:assert/strict";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

Deno.test("without the relay the clocks stop, and a revoked page says what to do", async () => {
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
  await box.fails(["serve", "open", "--revoke"]);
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
  await hide(true);
  await box.run(["chat", "Coder", "!fail auth_required"]);
  // The clock goes on, since a request that is under way now may bring back older news.
  await page.clock.setSystemTime(Date.now() + 60_000);
  await until("it says what needs you", async () => /^\(1\) Needs you/.test(await page.title()));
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
  await button("Refresh").click({ trial: true });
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

Deno.test("a reply is Markdown, in which HTML is text and a link is only to the web", async () => {
  await using box = await Sandbox.seeded();
  const blocks = ["  <b>x</b>\n\n| c |", "cut short"];
  const inert = [
    "[a](javascript:alert(1))",
    "[b](JaVaScRiPt&#58;alert(1))",
    "<javascript:alert(1)>",
    "[c](data:text/html,x)",
    "[d](/api/stop)",
    "[e](//example.test)",
    "<a href='https://example.test'>f</a>",
    "~/a and ~/b~ cost ~$1",
  ];
  const text = [
    "**Bold** and `<i>code</i>`, [notes](https://example.test/n) ![cat](https://example.test/c.png)",
    "| a | b |\n| - | -: |\n| 1 | <u>2</u> |",
    "3. third\n   - inner",
    ...inert,
    `\`\`\`ts\n${blocks[0]}\n\`\`\`\n\`\`\`\n${blocks[1]}`,
  ].join("\n\n");
  await box.ok(["chat", "Lead", text]);
  await box.ok(["chat", "Lead", `${"> ".repeat(300)}deep\n\nend`]);
  await box.ok(["chat", "Lead", `${"> ".repeat(5000)}deeper`]);
  await using board = await openDashboard(box);
  await board.pick("Lead");
  const reply = board.page.locator(".reply", { hasText: "cut short" });
  const texts = (selector: string) => reply.locator(selector).allTextContents();
  await reply.waitFor();
  assert.deepEqual(await texts("pre"), blocks);
  assert.deepEqual(await texts("strong, code, td, ol[start='3'] ul"), [
    "Bold",
    "<i>code</i>",
    "1",
    "<u>2</u>",
    "inner",
  ]);
  assert.deepEqual(
    await reply.locator("a").evaluateAll((all) => all.map((a) => `${a.href} ${a.rel}`)),
    [
      "https://example.test/n noopener noreferrer",
      "https://example.test/c.png noopener noreferrer",
    ],
  );
  assert.deepEqual((await texts("p")).slice(1), inert);
  assert.deepEqual(await texts("img, b, i, u"), []);
  await board.page.locator(".reply blockquote").getByText(/> deep$/).waitFor();
  await board.page.locator(".reply").getByText(/> deeper$/).waitFor();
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
