/** `deno task test:only tests/browser/picture.ts` takes the README's picture anew. */
import assert from "node:assert/strict";
import { ROOT } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";
import { repositoryAfterNight } from "./night.ts";

Deno.test("the README's picture shows a review, and no path of this machine", async () => {
  await using box = await repositoryAfterNight();
  await using board = await openDashboard(box, { timezoneId: box.env.TZ });
  const { page, button } = board;
  await page.setViewportSize({ width: 1280, height: 944 });
  await page.getByRole("link", { name: "Review 5 tasks" }).click();
  await button("Keep").click();
  await board.card("Task logging").waitFor();
  for (const name of ["Drop", "Drop this task"]) await button(name).click();
  await page.locator(".added", { hasText: "delayMs" }).click();
  await page.getByRole("textbox", { name: "Comment" })
    .fill("Add jitter, or every client retries at the same moment.");
  await page.locator(".page").evaluate((it) => it.scrollTo(0, 0));
  await page.mouse.move(0, 0);
  assert.ok(!(await page.locator("body").innerText()).includes(box.root.split("/").at(-1)));
  await page.screenshot({ path: `${ROOT}/docs/dashboard.png` });
});
