/** What the page does when the relay, the address or an answer is lost. */
import assert from "node:assert/strict";
import { Sandbox, until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

Deno.test("the page outlasts trouble with the relay", async (t) => {
  await using box = await Sandbox.seeded();
  await using board = await openDashboard(box);
  const { page, server, input } = board;
  const link = (word: string) => page.getByRole("status").getByText(word).waitFor();
  const turnsOf = async (alias: string) => (await box.json(["tail", alias])).turns.length;
  await board.pick("Lead");

  await t.step("a suspended relay is stale, and live again when it goes on", async () => {
    await link("Live");
    Deno.kill(server.relay.pid, "SIGSTOP");
    await link("Stale").finally(() => Deno.kill(server.relay.pid, "SIGCONT"));
    await link("Live");
  });

  await t.step("a draft outlasts a reload", async () => {
    await input.fill("!say once");
    await page.reload();
    assert.equal(await input.inputValue(), "!say once");
  });

  await t.step("a message whose answer was lost stays in the box", async () => {
    await page.route(/api\/chat/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await input.press("Enter");
    await page.getByRole("alert").getByText("it can't run twice").waitFor();
    await page.locator(".reply").getByText("once", { exact: true }).waitFor();
  });

  await t.step("after a restart the page recovers by itself, with its draft", async () => {
    await box.ok(["serve", "stop"]);
    await link("Offline");
    box.start(["serve", "start", "--port", "0"]);
    await link("Live");
    await page.reload();
    assert.equal(await input.inputValue(), "!say once");
  });

  await t.step("sending that message again doesn't run it twice", async () => {
    await input.press("Enter");
    await until("the box is empty", async () => await input.inputValue() === "");
    assert.equal(await turnsOf("Lead"), 2);
    await board.send("!say once");
    await until("the same words, typed anew, are sent", async () => await turnsOf("Lead") === 3);
  });

  await t.step("a revoked address says how to get another, which works", async () => {
    const address = await box.ok(["serve", "open", "--revoke"]);
    await page.getByRole("alert").getByText("no longer valid").waitFor();
    assert.equal((await page.reload())?.status(), 401);
    await page.getByRole("heading", { name: "This address doesn't open the dashboard" }).waitFor();
    await page.getByText("lmctl serve open").waitFor();
    await page.goto(address);
    await link("Live");
  });
});
