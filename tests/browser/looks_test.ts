/** Every view, at each width and in both colour schemes. `SCREENSHOTS=FOLDER` keeps their pictures. */
import assert from "node:assert/strict";
import axe from "axe-core";
import { Sandbox } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";
import { crowdedRepository, crowdedViews } from "./crowd.ts";
import { repositoryAfterNight } from "./night.ts";

const FOLDER = Deno.env.get("SCREENSHOTS");
/** axe is slow, and contrast depends on the scheme while the rest depends on the width. */
const AUDITED = ["1440 light", "320 dark"];

async function faultsIn(board, views: [string, Record<string, string>, string][]) {
  const { page } = board;
  await page.evaluate(axe.source);
  const faults: string[] = [];
  for (const [view, place, loaded] of views) {
    await board.visit(place);
    await page.locator(loaded).first().waitFor();
    for (const width of [1440, 768, 320]) {
      await page.setViewportSize({ width, height: 900 });
      for (const colorScheme of ["light", "dark"]) {
        const look = `${width} ${colorScheme}`;
        await page.emulateMedia({ colorScheme });
        if (FOLDER) await page.screenshot({ path: `${FOLDER}/${view} ${look}.png` });
        const wide = await page.locator("html, .top, .page, .panel, .log, .card").evaluateAll((
          all,
        ) =>
          all.filter((e) =>
            e.checkVisibility({ visibilityProperty: true }) && e.scrollWidth > e.clientWidth + 1
          )
            .map((e) => `${e.className} ${e.ariaLabel} overflows`)
        );
        const { violations = [] } = AUDITED.includes(look)
          ? await page.evaluate(`axe.run({ resultTypes: ["violations"] })`)
          : {};
        const found = violations
          .map(({ id, nodes }) => `${id}: ${nodes[0].target} ${nodes[0].failureSummary}`);
        faults.push(...[...wide, ...found].map((fault) => `${view} ${look}: ${fault}`));
      }
    }
  }
  return faults;
}

Deno.test("no empty view scrolls sideways, or has a fault of accessibility", async () => {
  await using box = new Sandbox();
  await using board = await openDashboard(box);
  const empty = (title: string) => `.empty:has-text("${title}")`;
  const before = await faultsIn(board, [
    ["empty team", {}, empty("No teams")],
    ["empty inbox", { tab: "inbox" }, empty("No inboxes")],
    ["empty flows", { tab: "flows" }, empty("No flows")],
  ]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=mock\n");
  const after = await faultsIn(board, [
    ["empty members", {}, empty("Nothing is running")],
    ["empty tasks", { tab: "tasks" }, empty("No tasks")],
    ["empty review", { tab: "tasks", review: "yes" }, empty("Nothing to review")],
    ["empty cost", { tab: "cost" }, ".chart"],
  ]);
  assert.deepEqual([...before, ...after], []);
});

Deno.test("no crowded view scrolls sideways, or has a fault of accessibility", async () => {
  await using box = await crowdedRepository();
  await using board = await openDashboard(box);
  assert.deepEqual(await faultsIn(board, crowdedViews(box)), []);
});

Deno.test("no view of the morning scrolls sideways, or has a fault of accessibility", async () => {
  await using box = await repositoryAfterNight();
  await using board = await openDashboard(box, { timezoneId: box.env.TZ });
  const { page, button } = board;
  const tasks = { team: box.path("payments.lmctl"), tab: "tasks" };
  const review = { ...tasks, review: "yes" };
  await board.visit({ ...review, task: "retry" });
  await page.locator(".added", { hasText: "delayMs" }).click();
  await page.getByRole("textbox", { name: "Comment" }).fill("Add jitter");
  const faults = await faultsIn(board, [
    ["review", { ...review, task: "retry" }, ".comment"],
    ["approval", { ...review, task: "cards" }, ".ask"],
    ["blocked", { ...tasks, task: "receipts" }, ".blockers"],
    ["landed cost", { ...tasks, tab: "cost", days: "7" }, ".sums"],
  ]);
  await box.ok(["task", "retry", "retry", "Add jitter"]);
  await board.visit(review);
  await button("Start a run…").click();
  faults.push(...await faultsIn(board, [["review's end", review, ".start"]]));
  box.write(`${box.home}/hold`, "");
  box.start(["task", "run"]);
  faults.push(...await faultsIn(board, [["queue", tasks, ".queue .output"]]));
  assert.deepEqual(faults, []);
});
