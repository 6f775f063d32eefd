import assert from "node:assert/strict";
import { Sandbox, TEAM } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

/** A provider whose reply is "ok", and whose usage is the JSON that it was sent. */
const METERED = `
async function* play(turn, id) {
  yield { type: "session", id };
  if (turn.text.startsWith("{")) yield { type: "usage", ...JSON.parse(turn.text) };
  yield { type: "result", text: "ok" };
}
export default {
  apiVersion: 1,
  name: "metered",
  access: ["read", "edit", "full"],
  launch: (turn) => play(turn, crypto.randomUUID()),
  resume: (turn) => play(turn, turn.session.id),
  observeModel: () => undefined,
};`;

Deno.test("unknown cost and context are n/a, an estimate is marked, and a full context warns", async () => {
  await using box = new Sandbox();
  await box.ok(["plugin", "add", box.write("metered.js", METERED), "--yes"]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=metered\n");
  await using board = await openDashboard(box);
  const { page, row } = board;
  const spent = page.locator(".tile", { hasText: "Spent today" });
  await spent.getByText("n/a").waitFor();
  await row("Lead").locator(".gauge").getByText("n/a").waitFor();

  const usage = { inputTokens: 90_000, outputTokens: 0, contextTokens: 90_000, contextWindow: 1e5 };
  await box.ok(["chat", "Lead", JSON.stringify({ usage, model: "gpt-4o" })]);
  await row("Lead").getByRole("meter").getByText("90%").waitFor();
  await page.getByText("Lead nearly full").waitFor();
  await spent.getByText(/^~\$0\.2\d$/).waitFor();
  await page.getByRole("link", { name: "Cost" }).click();
  await page.locator(".column .estimated").waitFor();
  await page.getByText("The cost of 1 turn is unknown").waitFor();
});

Deno.test("an inbox shows its thread live, as text, and looking marks nothing read", async () => {
  await using box = new Sandbox();
  await using board = await openDashboard(box);
  const { page } = board;
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByText("No inboxes yet").waitFor();
  await box.ok(["team", "create", "docs", "-m", "writer,editor"]);
  await box.ok(["team", "send", "<b>Outline</b>", "-t", "docs", "--to", "all", "--from", "writer"]);
  await page.getByText("<b>Outline</b>").waitFor();
  await page.getByText("not yet read by editor").waitFor();
  assert.match(await box.ok(["team", "receive", "-t", "docs", "--as", "editor"]), /Outline/);
  await page.getByText("read by editor", { exact: true }).waitFor();

  await box.ok(["team", "create", "later", "-m", "writer"]);
  const later = page.getByRole("link", { name: /^later/ });
  await later.waitFor();
  assert.ok(await page.getByText("<b>Outline</b>").isVisible());
  await later.click();
  await page.getByText("No messages yet").waitFor();
});

Deno.test("earlier turns load above the one being read", async () => {
  await using box = await Sandbox.seeded();
  await box.ok([
    "chat",
    "Lead",
    Array.from({ length: 25 }, (_, i) => `!ask Coder !say n${i}`).join("\n"),
  ]);
  await using board = await openDashboard(box);
  const reply = (text: string) => board.page.locator(".reply").getByText(text, { exact: true });
  await board.pick("Coder");
  await board.button("Show earlier turns").scrollIntoViewIfNeeded();
  assert.equal(await reply("n4").count(), 0);
  const before = (await reply("n5").boundingBox())!.y;
  await board.button("Show earlier turns").click();
  await reply("n0").waitFor();
  assert.ok(Math.abs((await reply("n5").boundingBox())!.y - before) < 3);
});

Deno.test("inboxes tell the truth", async (t) => {
  await using box = await Sandbox.seeded();
  await box.seed("docs/team.lmctl", TEAM);
  const send = (text: string, file = "team.lmctl") =>
    box.ok(["team", "send", text, "-t", file, "--to", "all", "--from", "Lead"]);
  await send("elsewhere", "docs/team.lmctl");
  await send(`${"word ".repeat(5000)}the end`);
  await box.ok(["team", "receive", "-t", "team.lmctl", "--as", "Coder"]);
  await using board = await openDashboard(box);
  const { page } = board;
  const other = page.getByRole("link", { name: /docs\/team\.lmctl/ });
  await board.tab("Inbox");

  await t.step("a long message can be read whole", async () => {
    await board.button("Show all").click();
    await page.getByText(/the end$/).waitFor();
  });

  await t.step(
    "receipts say what `receive` would give, after a rename and a new member",
    async () => {
      box.edit("team.lmctl", "alias=Coder", "alias=Builder");
      box.edit("team.lmctl", "alias=Reviewer", "alias=Critic");
      box.edit("team.lmctl", /$/, "_MEMBER_ alias=Late provider=mock\n");
      await page.locator(".aside").getByText("Late").waitFor();
      assert.equal(
        await page.locator(".turn footer").innerText(),
        "read by Coder · not yet read by Critic, Late",
      );
      for (const [reader, isUnread] of [["Builder", false], ["Critic", true], ["Late", true]]) {
        const unread = await box.ok(["team", "receive", "-t", "team.lmctl", "--as", reader]);
        assert.equal(unread.includes("the end"), isUnread);
      }
    },
  );

  await t.step("two teamfiles' inboxes differ, and keep their places and the focus", async () => {
    await other.focus();
    const before = await other.boundingBox();
    await send("again", "docs/team.lmctl");
    await other.getByText("2 messages").waitFor();
    assert.deepEqual(await other.boundingBox(), before);
    await page.keyboard.press("Enter");
    await board.card("docs/team.lmctl").getByText("elsewhere").waitFor();
  });

  await t.step("a link to a deleted inbox says so", async () => {
    await board.visit({ tab: "inbox", inbox: "0123456789ab" });
    await page.getByText("Inbox not found").waitFor();
  });
});
