import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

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
  await page.getByText("reviewer failed", { exact: true }).waitFor();
});
