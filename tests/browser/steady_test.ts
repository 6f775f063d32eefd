/** The page stays steady under the person's hand: no stray click, and no lost text or place. */
import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";
import { addScriptedProvider, play, startQuestion } from "./scripted.ts";

const PATHS = "src/__init__.py, src/**/*.ts and lib/**/*.js, *_test.go, C:\\dir\\_x, a*b*c";
const LONG = "PaymentsInfrastructureSecurityReviewer";
const TEAM = `_MEMBER_ alias=Coder provider=mock
_MEMBER_ alias=Reader provider=mock access=read
_MEMBER_ alias=${LONG}One provider=scripted
_MEMBER_ alias=${LONG}Two provider=scripted
`;

Deno.test("the page is steady under the hand", async (t) => {
  await using box = await Repository.with(TEAM);
  await addScriptedProvider(box);
  await box.ok(["seed"]);
  await using board = await openDashboard(box);
  const { page, need, button, input, card } = board;
  const [one, two, team] = [`${LONG}One`, `${LONG}Two`, box.path("team.lmctl")];
  const calm = () => card("Needs you").waitFor({ state: "detached" });
  const openAsks = () => box.query("SELECT text FROM asks WHERE state = 'open'").map((r) => r.text);
  const posts: string[] = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  const middleOf = async (target) => {
    await target.click({ trial: true });
    // That may have scrolled the page, which would scroll back as an item leaves.
    await page.evaluate("document.querySelector('.page').scrollTop = 0");
    const { x, y, width, height } = await target.boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  };
  /** Clicks a point in the very frame in which the item under it comes to have some text. */
  const clickAsItComes = (point, text: string) =>
    page.evaluate(`new Promise(function look(done, _, until = Date.now() + 120000) {
      const target = document.elementFromPoint(${point.x}, ${point.y});
      const isThere = target.matches("button") && target.closest(".need").innerText.includes("${text}");
      if (!isThere && Date.now() > until) return done("nothing came under the point");
      if (!isThere) return requestAnimationFrame(() => look(done, _, until));
      target.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
      done(target.innerText);
    })`);

  await t.step("a second click on a choice doesn't answer the next question", async () => {
    await startQuestion(box, one, ["First?", "--choices", "Yes,No"]);
    await need("First?").waitFor();
    await startQuestion(box, two, ["Second?", "--choices", "Yes,No"]);
    await need("Second?").waitFor();
    const point = await middleOf(need("First?").getByRole("button", { name: "Yes" }));
    const second = clickAsItComes(point, "Second?");
    await page.mouse.dblclick(point.x, point.y);
    assert.equal(await second, "Yes");
    await need("Second?").getByRole("button", { name: "Yes" }).click({ trial: true });
    assert.deepEqual([posts.length, openAsks()], [1, ["Second?"]]);
  });

  await t.step("a question that holds its member up can't be dismissed", async () => {
    assert.equal(await need("Second?").getByRole("button", { name: "Dismiss" }).count(), 0);
    const refused = await fetch(board.server.url("/api/dismiss", { need: "ask_2" }), {
      method: "POST",
    });
    assert.match((await refused.json()).message, /waits for it/);
    await page.locator(".tile", { hasText: "Needs you" }).getByText(`${two} asks`).waitFor();
  });

  await t.step("a typed answer outlasts a reload, and goes with the choice", async () => {
    await need("Second?").getByRole("textbox").fill("but only on Friday");
    await page.reload();
    await button("No").click();
    await calm();
    const [{ answer }] = box.query("SELECT answer FROM asks WHERE text = 'Second?'");
    assert.equal(answer, "No\nbut only on Friday");
    for (const member of [one, two]) await board.server.post("stop", member);
  });

  await t.step("Always allow isn't offered to a reader, or for a command with &&", async () => {
    for (const [member, command] of [["Reader", "make"], ["Coder", "make && make install"]]) {
      await board.server.post("chat", member, `!run ${command}`);
      await need(`${member} needs approval`).waitFor();
    }
    assert.deepEqual([await button("Allow").count(), await button("Always allow").count()], [2, 0]);
    await board.server.post("stop", "Coder");
    await need("Coder needs").waitFor({ state: "detached" });
  });

  await t.step("a new question's Yes takes no click that was meant for Allow", async () => {
    const [point, before] = [await middleOf(button("Allow")), posts.length];
    const late = clickAsItComes(point, "Third?");
    await startQuestion(box, one, ["Third?", "--choices", "Yes indeed,No"]);
    assert.equal(await late, "Yes indeed");
    await button("Yes indeed").click({ trial: true });
    assert.deepEqual([posts.length, openAsks()], [before, ["make", "Third?"]]);
    await button("No").click();
    await board.server.post("stop", one);
  });

  await t.step("on a phone, names differ, and the header's count leads to the list", async () => {
    await page.setViewportSize({ width: 390, height: 600 });
    await need("Third?").waitFor({ state: "detached" });
    for (const [member, end] of [[one, "One"], [two, "Two"]]) {
      const telling = board.row(member).getByText(end, { exact: true });
      const [part, row] = [
        await telling.boundingBox(),
        await board.row(member).locator("b").boundingBox(),
      ];
      assert.ok(part.x + part.width <= row.x + row.width + 1);
      assert.ok(await telling.evaluate((part) => part.scrollWidth <= part.clientWidth));
    }
    await page.getByText("No mail is queued").scrollIntoViewIfNeeded();
    await page.getByRole("link", { name: "Needs you: 1" }).click();
    await until("it is in view", async () => (await card("Needs you").boundingBox()).y > 0);
    assert.equal(await page.evaluate("document.activeElement.id"), "needs");
  });

  await t.step("on a phone, an approval's panel has Allow", async () => {
    await need("Reader needs approval").getByRole("link").click();
    await page.locator(".panel").getByRole("button", { name: "Allow" }).click();
    await page.locator(".reply").getByText("ran make").waitFor();
    await page.setViewportSize({ width: 1440, height: 900 });
  });

  await t.step("a second tap on Retry doesn't retry another team's task", async () => {
    box.write("other.lmctl", "_MEMBER_ alias=Far provider=mock worktree=yes\n");
    box.edit("team.lmctl", "alias=Coder", "alias=Coder worktree=yes");
    for (const [file, title] of [["team.lmctl", "Mend ours"], ["other.lmctl", "Mend theirs"]]) {
      await box.ok(["task", "add", `${title}\n!say STUCK: no way`, "--team", file]);
    }
    box.query(
      "UPDATE tasks SET state = 'failed', reason = 'It broke', ended_at = ? + id",
      Date.now(),
    );
    await board.visit({ team });
    // This is also how a failed task is known by its title.
    await need("Task t1 failed: Mend theirs").waitFor();
    const point = await middleOf(need("Mend ours").getByRole("button", { name: "Retry" }));
    const [second, before] = [clickAsItComes(point, "Mend theirs"), posts.length];
    await page.mouse.click(point.x, point.y);
    assert.equal(await second, "Retry");
    await page.getByRole("link", { name: "See or start the run" }).waitFor();
    assert.equal(posts.length, before + 1);
    assert.deepEqual(box.query("SELECT state FROM tasks ORDER BY id").map((r) => r.state), [
      "queued",
      "failed",
    ]);
    await need("Mend theirs").getByRole("button", { name: "Dismiss" }).press("Enter");
    await calm();
    assert.notEqual(await page.evaluate("document.activeElement.tagName"), "BODY");
  });

  await t.step("after a reload, a failed turn's text is put back, before what is new", async () => {
    await board.pick(one);
    const failure = { type: "failure", kind: "auth_required", message: "Log in" };
    const text = play(box, { until: box.path("fail") }, failure);
    await board.send(text);
    await until("it is sent", async () => await input.inputValue() === "");
    await input.fill("and this");
    await page.reload();
    box.write("fail", "");
    await page.getByRole("alert").getByText("back in the box").waitFor();
    assert.equal(await input.inputValue(), `${text}\nand this`);
  });

  await t.step("a steer is queued, across a reload, only until it is delivered", async () => {
    await board.pick(two);
    await board.send(play(box, { until: box.path("go") }));
    await button("Steer").waitFor();
    await input.fill("mind the gap");
    await input.press("Control+Enter");
    const queued = page.locator(".queued", { hasText: "mind the gap" }).getByText("Queued");
    await queued.waitFor();
    await page.reload();
    await queued.waitFor();
    box.write("go", "");
    await page.locator(".queued").waitFor({ state: "detached" });
    await page.locator(".steps", { hasText: "mind the gap" }).getByText("1 steered").waitFor();
  });

  await t.step("a reply loses no text, and has a raw view", async () => {
    const table = "| Code | Means |\n| - | - |\n| `a | b` | either one |";
    const text = [PATHS, "**Bold**", table, "| a |\n| - |\n| one | too many |"].join("\n\n");
    await board.send(play(box, { type: "result", text }));
    const reply = page.locator(".reply", { hasText: "either one" });
    await reply.getByText(PATHS, { exact: true }).waitFor();
    assert.deepEqual(await reply.locator("strong, td").allInnerTexts(), [
      "Bold",
      "a | b",
      "either one",
    ]);
    await reply.getByText("too many").waitFor();
    await reply.getByRole("button", { name: "Raw" }).click();
    assert.equal(await reply.locator(".text").textContent(), text);
  });

  await t.step("a stopped turn ends on the page though its line is gone", async () => {
    await board.send(play(box, { until: box.path("never") }));
    await page.getByText(/^running \d/).waitFor();
    box.edit("team.lmctl", new RegExp(`.*alias=${two}.*\n`), "");
    await board.row(two).getByText("no longer listed").waitFor();
    await button("Stop").click();
    await page.getByText(/^running \d/).waitFor({ state: "detached" });
    await page.locator(".turn").last().getByText("Stopped", { exact: true }).waitFor();
    assert.equal(await button("Refresh").count(), 0);
  });

  await t.step("an inbox has an unread count, and shows a message as it was typed", async () => {
    const text = `${PATHS} **not bold**\n${"word ".repeat(5000)}the end`;
    await box.ok(["team", "send", text, "-t", "team.lmctl", "--to", "Coder", "--from", "Reader"]);
    await board.tab("Inbox");
    await page.getByRole("navigation", { name: "Inboxes" }).getByText("1 unread").waitFor();
    await button("Show all").press("Enter");
    await page.getByText(/the end$/).waitFor();
    assert.equal(await page.locator(".turn .text").textContent(), text);
  });

  await t.step("the focus stays in that message after Show all", async () => {
    assert.ok(await page.evaluate(`document.activeElement.matches(".log .turn")`));
  });

  await t.step("Back and a reload keep a view's scroll", async () => {
    await page.setViewportSize({ width: 390, height: 500 });
    await board.tab("Team");
    await page.getByText("No mail is queued").waitFor();
    const top = () => page.locator(".page").evaluate((page) => page.scrollTop);
    await page.locator(".page").evaluate((page) => page.scrollTop = 300);
    await board.tab("Cost");
    await page.locator(".chart").waitFor();
    assert.equal(await top(), 0);
    const sizes = await page.locator("main *").evaluateAll((all) =>
      all.map((part) => parseFloat(getComputedStyle(part).fontSize))
    );
    assert.ok(Math.min(...sizes) >= 10.5, "no label is tiny on a phone");
    await page.goBack();
    await until("it is back", async () => await top() === 300);
    await page.reload();
    await until("it is back again", async () => await top() === 300);
  });
});
