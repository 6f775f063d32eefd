/** What the page says agrees with the settings and the store as they are now. */
import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

const CHECK =
  'i=0; while [ $i -lt 80 ]; do echo "case $((i += 1)) is fine"; done; echo "the oven is cold"; false';

Deno.test("the page says what is so", async (t) => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock budget=50\n", {
    "check.sh": CHECK,
  });
  await box.ok(["seed"]);
  await box.ok(["chat", "Coder", "!spend 3"]);
  await using board = await openDashboard(box);
  const { page, card, need } = board;
  const configure = (text: string) => box.write(`${box.lmctlHome}/config.toml`, text);
  const tile = page.locator(".tile", { hasText: "Needs you" });
  const isInView = (locator) =>
    until("it is in view", () =>
      locator.evaluate((element) => {
        const { x, bottom } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + 20, bottom - 8));
      }));
  await board.pick("Coder");

  await t.step("a cap that is set stops the page sending, and all isn't well", async () => {
    await tile.getByText("All is well").waitFor();
    configure("daily_budget_usd = 2");
    await board.send("!say sent");
    await page.locator(".composer").getByText("of $2.00 is reached").waitFor();
    await tile.getByText("A cap is reached").waitFor();
  });

  await t.step("it is dated from the spending, and holds even when dismissed", async () => {
    await need("A cap is reached").getByText(/just now|^\dm ago/).waitFor();
    await need("A cap is reached").getByRole("button", { name: "Dismiss" }).press("Enter");
    await card("Needs you").waitFor({ state: "detached" });
    await tile.getByText("A cap is reached").waitFor();
  });

  await t.step("raised it lets the message through, and lowered it shows its figure", async () => {
    configure("daily_budget_usd = 20");
    await board.input.press("Enter");
    await page.locator(".reply").getByText("sent", { exact: true }).waitFor();
    await card("Caps").getByText("$3.00 of $20.00").waitFor();
    configure("daily_budget_usd = 5");
    await card("Caps").getByText("$3.00 of $5.00").waitFor();
  });

  await t.step("a slip in the file needs you, and lifts no cap", async () => {
    configure("daily_budget_usd = five");
    await need("config.toml has an error").getByText("earlier settings stay in force").waitFor();
    assert.ok(await card("Caps").getByText("$3.00 of $5.00").isVisible());
  });

  await t.step("Lanes asks for its setting only until that is set", async () => {
    await card("Lanes").getByText("The queue is off").waitFor();
    configure("mailbox_queue_enabled = true");
    await card("Lanes").getByText("until the relay delivers it").waitFor();
    await tile.getByText("All is well").waitFor();
  });

  await t.step("an edited budget= is one figure, in both views and both commands", async () => {
    // A higher one is in force only once a person has confirmed it.
    for (const [from, to, inForce] of [[50, 10, 10], [10, 80, 50]]) {
      box.edit("team.lmctl", `budget=${from}`, `budget=${to}`);
      for (const scope of ["", "team"]) {
        await board.visit({ tab: "cost", team: box.path("team.lmctl"), scope });
        await card("Caps").getByText(`${scope ? "" : "team:"}Coder, today`, { exact: true })
          .waitFor();
        await card("Caps").getByText(`$3.00 of $${inForce}.00`).waitFor();
      }
      const costs = await Promise.all([box.json(["cost"]), box.json(["cost", "team.lmctl"])]);
      assert.deepEqual(costs.map(({ caps }) => caps[0].capUsd), [inForce, inForce]);
    }
  });

  const ops = [{ id: "bake", agent: "cook", task: "!say baked" }];
  const plan = { task: "Bake", agents: [{ id: "cook", role: "Cooks" }], ops };
  box.write("plan.json", JSON.stringify(plan));

  await t.step("a flow's banner has the end of the output, where the failure is", async () => {
    const check = ["--check", "sh check.sh", "--rounds", "1"];
    await box.fails(["flow", "mock", "--plan", "plan.json", "--save", "run", ...check]);
    await page.setViewportSize({ width: 390, height: 800 });
    await board.tab("Flows");
    const output = card("Bake").locator(".output span", { hasText: "the oven is cold" });
    await isInView(output);
    await page.setViewportSize({ width: 1440, height: 900 });
  });

  await t.step("a resumed flow is listed though 30 others have started since", async () => {
    const others = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 30)";
    box.query(
      `${others} INSERT INTO flow_runs (folder, task, started_at, settings_json)
       SELECT ? || i, 'Later', ?, '{}' FROM n`,
      ...[box.path("later"), Date.now()],
    );
    const runs = page.getByRole("navigation", { name: "Runs" });
    await board.visit({ tab: "flows", flow: "2" });
    await runs.getByText("Bake").waitFor({ state: "detached" });
    box.write("check.sh", "while [ ! -e warm ]; do sleep 0.1; done");
    const resumed = box.start(["flow", "--resume", "run"]);
    await runs.getByRole("link", { name: /^Bake.*running/ }).waitFor();
    box.write("warm", "");
    await resumed.done;
    await runs.getByRole("link", { name: /^Bake.*done/ }).waitFor();
  });

  await t.step("the list of runs scrolls to the current one", async () => {
    await board.visit({ tab: "flows", flow: "3" });
    await page.reload();
    await isInView(page.locator(".shelf > nav [aria-current]"));
  });

  await t.step("All teams has its costs after the team that was shown has moved", async () => {
    await board.visit({ tab: "cost", team: box.path("moved away/flow.lmctl") });
    await page.locator(".total").getByText("$3.00").waitFor();
    assert.equal(await page.getByText("Team not found").count(), 0);
  });

  await t.step(
    "on a phone, a team that needs you is in sight among many, by a name of its own",
    async () => {
      const names = [...Array.from({ length: 20 }, (_, i) => `idle${i}`), "x/app/web", "y/app/web"];
      for (const name of names) {
        const line = `_MEMBER_ alias=A provider=mock${name.startsWith("y") ? " access=all" : ""}\n`;
        box.query(
          "INSERT INTO teams (path, used_at) VALUES (?, ?)",
          box.write(`${name}.lmctl`, line),
          Date.now(),
        );
      }
      await page.setViewportSize({ width: 390, height: 800 });
      await isInView(
        page.locator(".chip", { hasText: "y/app/web.lmctl", has: page.locator(".is-failed") }),
      );
      assert.ok(
        await page.locator(".chips").evaluate((all) => all.scrollHeight <= all.clientHeight),
      );
      await page.getByRole("button", { name: /^\d+ more$/ }).click();
      await page.locator(".chip", { hasText: "x/app/web.lmctl" }).waitFor();
    },
  );

  await t.step("a long table of costs starts with its dearest rows, and has them all", async () => {
    const lines = Array.from({ length: 12 }, (_, i) => `_MEMBER_ alias=A${i} provider=mock\n`);
    await box.seed("wide.lmctl", lines.join(""));
    await card("By member").getByRole("button", { name: "Show all 14" }).waitFor();
    const rows = card("By member").locator("tbody tr");
    assert.equal(await rows.count(), 12);
    assert.match(await rows.first().innerText(), /Coder.*\$3\.00/s);
    await board.button("Show all 14").click();
    await rows.nth(13).waitFor();
  });

  await t.step("a click asks for its own view first, and shows that it is loading", async () => {
    const asked = Promise.withResolvers();
    await page.route(/api\/events/, (route) => asked.resolve(route), { times: 1 });
    await board.tab("Inbox");
    const route = await asked.promise;
    await page.getByText("Loading…").waitFor();
    const query = new URL(route.request().url()).searchParams;
    assert.match(query.get("show"), /^inbox,/);
    assert.deepEqual(query.get("has").split(","), ["needs", "teams"]);
    await route.continue();
    await page.getByText("Loading…").waitFor({ state: "detached" });
  });
});
