import assert from "node:assert/strict";
import { dollars } from "../../team/words.ts";
import { Repository } from "../support/repository.ts";
import { openDashboard } from "./browser.ts";
import { addScriptedProvider, play } from "./scripted.ts";

const DAY = 24 * 60 * 60 * 1000;
/** The relay's day must not end during the test, and Kiritimati's does at 10:00 UTC. */
const RELAY_ZONE = new Date().getUTCHours() === 9 ? "Pacific/Tongatapu" : "Pacific/Kiritimati";
/** This clock is at least 24 hours behind the relay's, so they never agree on the day. */
const BROWSER_ZONE = "Pacific/Pago_Pago";

Deno.test("the page's figures are those of the command line", async (t) => {
  await using box = new Repository();
  box.env.TZ = RELAY_ZONE;
  await addScriptedProvider(box);
  await box.seed(
    "team.lmctl",
    "_MEMBER_ alias=Lead provider=scripted budget=50\n_MEMBER_ alias=Coder provider=scripted fallback=mock\n",
  );
  const spend = (usage: object, model: string) =>
    box.ok(["chat", "Lead", play(box, { type: "usage", usage, model })]);
  for (const [costUsd, days] of [[8, 7], [4, 6]]) {
    await spend({ costUsd }, "old-1");
    box.query(
      "UPDATE turns SET started_at = started_at - ? WHERE cost_usd = ?",
      days * DAY,
      costUsd,
    );
  }
  await spend({ inputTokens: 100_000, outputTokens: 2000 }, "gpt-4o");
  const plan = {
    task: "Spend",
    agents: [{ id: "a", role: "Spends" }],
    ops: [{ id: "o", agent: "a", task: "!spend 2" }],
  };
  await box.ok(["flow", "mock", "--plan", box.write("plan.json", JSON.stringify(plan))]);
  await using board = await openDashboard(box, { timezoneId: BROWSER_ZONE });
  const { page, card } = board;
  const total = (usd: number) =>
    page.locator(".total strong").getByText(`~${dollars(usd)}`).waitFor();
  const runNamedCommand = async () => {
    const command = await card("Cost").locator("code").innerText();
    return await box.json([...command.split(" ").slice(1), "--by", "day"]);
  };

  await t.step("the total has flows in it, and each model has its tokens", async () => {
    await board.tab("Cost");
    await total(2.27);
    assert.equal((await runNamedCommand()).totalUsd, 2.27);
    await card("By model").getByRole("row", { name: "gpt-4o 1 100K 2K ~$0.27" }).waitFor();
    await card("By model").getByRole("row", { name: /mock-1.*\$2\.00/ }).waitFor();
    const { caps: [{ spentUsd }] } = await runNamedCommand();
    await card("Caps").getByText(`${dollars(spentUsd)} of $50.00`).waitFor();
  });

  await t.step("seven days are the same days, in whatever time zone the browser is", async () => {
    await board.tab("7 days");
    await total(6.27);
    const { totalUsd, rows } = await runNamedCommand();
    assert.equal(totalUsd, 6.27);
    const labels = await page.locator(".column[tabindex] time").allTextContents();
    assert.deepEqual(
      labels.map((label) => Number(label.slice(4))),
      rows.map(({ day }) => Number(day.slice(8))),
    );
    await page.locator(".chip", { hasText: /^team$/ }).click();
    await total(4.27);
    assert.equal((await runNamedCommand()).totalUsd, 4.27);
  });

  await t.step("a limited account shows its reset, and who stands in", async () => {
    const resetAt = Math.ceil(Date.now() / DAY + 2) * DAY;
    const limited = play(box, { type: "limit_window", name: "weekly", usedShare: 0.97, resetAt }, {
      type: "failure",
      kind: "upstream_throttled",
      message: "Limit reached",
      resetAt,
    });
    await box.ok(["chat", "Coder", `${limited}\n!say stood in`]);
    await box.run(["chat", "Lead", limited]);
    await board.tab("Team");
    await card("Usage limits").getByText(/until \S+ 13:00/).first().waitFor();
    await card("Usage limits").getByText("97%").waitFor();
    await board.row("Lead").getByText(/usage limit until \S+ 13:00/).waitFor();
    await board.row("Coder").getByText("mock stands in").waitFor();
    await board.pick("Coder");
    await page.locator(".turn", { hasText: "mock stood in" }).locator(".reply").waitFor();
  });
});
