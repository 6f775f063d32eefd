import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";
import { addScriptedProvider, play } from "./scripted.ts";

Deno.test("a flow's graph shows each op's state as it changes, and an op's reply", async () => {
  await using box = new Sandbox();
  await using board = await openDashboard(box);
  const { page } = board;
  await page.getByRole("link", { name: "Flows" }).click();
  await page.getByText("No flows yet").waitFor();
  const ops = [
    { id: "o1", agent: "writer", task: "!say the draft" },
    { id: "o2", agent: "reviewer", task: "!sleep 600", after: ["o1"] },
    { id: "o3", agent: "writer", task: "!say fixed", after: ["o1", "o2"] },
  ];
  const agents = [{ id: "writer", role: "Writes" }, { id: "reviewer", role: "Reviews" }];
  box.write("plan.json", JSON.stringify({ task: "Write and review", agents, ops }));
  const flow = box.start(["flow", "mock", "--plan", "plan.json"]);
  const op = (id: string, state: string) => page.locator(`.op.is-${state}`, { hasText: id });
  await op("o2", "running").waitFor();
  await op("o3", "pending").waitFor();
  assert.equal(await page.locator(".edge").count(), 3);
  await op("o1", "done").click();
  await page.locator(".reply").getByText("the draft", { exact: true }).waitFor();
  await flow.end("SIGKILL");
  await op("o2", "interrupted").waitFor();
  await page.getByRole("link", { name: "Timeline and transcripts" }).click();
  await board.row("writer").locator(".bar.ok").first().waitFor();
  await board.row("reviewer").getByText("failed: interrupted").waitFor();
  await board.need("died").getByText("lmctl flow --resume").waitFor();
});

Deno.test("runs are followed, found and read whole", async (t) => {
  await using box = new Repository();
  await addScriptedProvider(box);
  await using board = await openDashboard(box);
  const { page } = board;
  const agents = [{ id: "writer", role: "Writes" }];
  const isInView = (locator) =>
    until("it is in view", () =>
      locator.evaluate((element) => {
        const { x, y } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + 20, y + 20));
      }));
  await board.tab("Flows");

  await t.step(
    "the graph follows the running op, and a picked op is in view and whole",
    async () => {
      const long = `${"word ".repeat(5000)}the end`;
      const ops = Array.from({ length: 24 }, (_, i) => ({
        id: `o${i}`,
        agent: "writer",
        task: i === 0 ? `!say ${long}` : i === 11 ? "!sleep 600" : "!say done",
        after: i === 0 ? [] : [`o${Math.min(i - 1, 11)}`],
      }));
      box.write("long.json", JSON.stringify({ task: "A long chain", agents, ops }));
      const flow = box.start(["flow", "mock", "--plan", "long.json"]);
      await isInView(page.locator(".op.is-running", { hasText: "o11" }));
      await page.locator(".op", { hasText: "o0" }).press("Enter");
      await isInView(board.card("o0"));
      assert.match(await page.locator(".reply .markdown").innerText(), /…$/);
      await board.button("Show all").click();
      await page.locator(".reply").getByText(/the end$/).waitFor();
      await flow.end();
    },
  );

  await t.step(
    "a run that a model planned and that failed says why, and how to resume",
    async () => {
      const failing = play(box, {
        type: "failure",
        kind: "provider_error",
        message: "the oven is cold",
      });
      const plan = { agents, ops: [{ id: "bake", agent: "writer", task: failing }] };
      const planning = play(box, {
        type: "usage",
        usage: { inputTokens: 100_000, outputTokens: 0 },
        model: "gpt-4o",
      }, { type: "result", text: JSON.stringify(plan) });
      await box.run(["flow", "scripted", `Bake ${planning}`]);
      await page.getByRole("link", { name: /^Bake.*failed/ }).click();
      await page.locator(".op.is-done", { hasText: "plan" }).getByText("~$0.25").waitFor();
      await page.getByRole("alert").getByText("the oven is cold").waitFor();
      await page.locator(".resume").getByText("lmctl flow --resume").waitFor();
    },
  );

  await t.step("a detached run that fails before its first op is shown", async () => {
    const planning = play(box, { type: "result", text: "I have no plan." });
    await box.run(["flow", "scripted", `Dream ${planning}`, "--detach"]);
    await page.getByRole("link", { name: /^Dream.*failed/ }).click();
    await page.getByRole("alert").getByText("no usable plan").waitFor();
    await page.locator(".resume").getByText("lmctl flow --resume").waitFor();
    assert.doesNotMatch(await page.getByRole("alert").innerText(), /oven/);
  });

  await t.step("a link leads to its run however old that is, or says that it is gone", async () => {
    for (let i = 0; i < 30; i++) {
      box.query(
        "INSERT INTO flow_runs (folder, task, started_at, settings_json) VALUES (?, 'Later', ?, '{}')",
        ...[box.path(`run${i}`), Date.now()],
      );
    }
    await board.visit({ tab: "flows", flow: "1" });
    await board.card("A long chain").waitFor();
    await board.visit({ tab: "flows", flow: "999" });
    await page.getByText("Run not found").waitFor();
  });
});
