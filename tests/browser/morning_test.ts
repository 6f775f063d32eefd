/** A whole morning on the page: once by keyboard alone, and once on a phone by touch. */
import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";
import { BRANCH, repositoryAfterNight } from "./night.ts";

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** It uses a control by its key if it has one, or else finds it with Tab. */
function keyboard(page) {
  const hasFocus = (control) => control.evaluate((it) => it === document.activeElement);
  return {
    async use(control, key?: string) {
      await until("the control has been seen", () => control.isEnabled());
      for (let tabs = 0; !key && !await hasFocus(control); tabs++) {
        assert.ok(tabs < 80, `Tab never reaches ${control}`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press(key ?? "Enter");
    },
    async pickLine(line) {
      await line.waitFor();
      await page.keyboard.press("d");
      for (let steps = 0; !await hasFocus(line); steps++) {
        assert.ok(steps < 20, "the arrow never reaches the line");
        await page.keyboard.press("ArrowDown");
      }
      await page.keyboard.press("Enter");
    },
    leaveBox: () => page.keyboard.press("Enter"),
  };
}

function thumb() {
  return {
    async use(control) {
      await control.tap();
    },
    pickLine: (line) => line.tap(),
    leaveBox() {},
  };
}

for (const [name, handFor, device] of [["by keyboard", keyboard, {}], ["by touch", thumb, PHONE]]) {
  Deno.test(`a whole morning ${name}`, async (t) => {
    await using box = await repositoryAfterNight();
    await box.git(["init", "-q", "--bare", `${box.root}/origin.git`]);
    await box.git(["remote", "add", "origin", `${box.root}/origin.git`]);
    await box.git(["push", "-q", "-u", "origin", "main"]);
    await using board = await openDashboard(box, { ...device, timezoneId: box.env.TZ });
    const { page, card, button } = board;
    const { use, pickLine, leaveBox } = handFor(page);
    const step = async (name: string, run) => assert.ok(await t.step(name, run));
    const link = (name: string) => page.getByRole("link", { name, exact: true });
    const figures = (run: string) =>
      card(run).locator(".figures > div").evaluateAll((all) =>
        all.map(({ children: [label, n] }) => `${n.textContent} ${label.textContent}`).join(", ")
      );
    const subjects = async (range: string) =>
      (await box.git(["log", "--format=%s", range])).split("\n").sort();

    await step("the night is there at a glance, though it began yesterday", async () => {
      await card("Last run").getByText(/^4 landed · 1 failed · 1 waiting for you.*\$2\.87$/)
        .waitFor();
      await use(link("Tasks"));
      await card("Last run").getByText(/^\w+ \d+, 2\d:\d\d to 0\d:\d\d · 7h/).waitFor();
      assert.equal(
        await figures("Last run"),
        "4 landed, 1 failed, 1 waiting for you, 0 dropped, 1 blocked, $2.87 spent",
      );
      await card("Flaky checks").getByText("sh test.sh").waitFor();
      await use(link("Review 5 tasks"), "r");
    });

    await step("a task shows its message, check, review and diff, and is kept", async () => {
      for (const text of ["fix(refund): send an", "sh test.sh passed", "Reviewer approved"]) {
        await card("Task refund").getByText(text).first().waitFor();
      }
      await card("Changes").locator(".added").getByText("refund-${id}").waitFor();
      await use(button("Keep"), "y");
    });

    await step("the next is dropped", async () => {
      await card("Task logging").getByText("Nobody reviewed it").waitFor();
      await use(button("Drop"), "x");
      await use(button("Drop this task"));
      await page.getByRole("status").getByText("Dropped logging.").waitFor();
      assert.ok(!(await subjects(`main..${BRANCH}`)).includes("feat(webhooks): log each payload"));
    });

    await step("a comment on a line goes into the note with its place", async () => {
      await card("Task retry").waitFor();
      await pickLine(page.locator(".added", { hasText: "delayMs" }));
      await page.getByRole("textbox", { name: "Comment on src/charge.ts:8" }).waitFor();
      await page.keyboard.type("Add jitter");
      await leaveBox();
      await use(page.getByRole("button", { name: "Ask for a change" }), "c");
      await page.getByRole("textbox", { name: "What should change" }).waitFor();
      await page.keyboard.type("Nearly.");
      await use(button("Send"));
      await card("Task cards").waitFor();
      assert.equal(
        (await box.json(["task", "show", "retry"])).note,
        "Nearly.\n\nsrc/charge.ts:8\n> delayMs: (attempt) => 200 * 2 ** attempt,\nAdd jitter",
      );
    });

    await step(
      "work that changed its tests shows how the old ones fail, and is allowed",
      async () => {
        await card("Task cards").getByText("not ok limits: expected 3 cards").waitFor();
        await card("Changes").getByText("tests/limits_test.sh").waitFor();
        await use(button("Allow"), "a");
        await card("Task cards").getByText("queued").waitFor();
        await use(link("Next"), "j");
        await card("Task docs").getByText("with 1 flake").waitFor();
        await use(button("Keep"), "y");
        await card("Your review").getByText("2 kept · 1 to be changed · 1 dropped").waitFor();
        await page.getByText("the old work of retry").waitFor();
      },
    );

    await step("the run shows its flags first, and its queue while it goes", async () => {
      box.write(`${box.home}/hold`, "");
      await use(button("Start a run…"), "s");
      await page.locator(".kept").getByText("--budget 20").waitFor();
      await use(button("Start the run"));
      await page.getByText("A run is going").waitFor();
      await use(link("← All tasks"), "Escape");
      const checked = card("Queue").getByRole("listitem").filter({ hasText: "Retry a charge" });
      await checked.getByText("running the slow suite").waitFor();
      await checked.getByText("on local").waitFor();
      Deno.removeSync(`${box.home}/hold`);
      await card("Last run").getByText("Review 2 tasks").waitFor();
    });

    await step(
      "what has landed since is read too, and the page agrees with `task list`",
      async () => {
        const { retry, ...others } = await box.tasks();
        for (const { title, state } of [retry, ...Object.values(others)]) {
          await page.locator(".task", { hasText: title }).getByText(state, { exact: true })
            .waitFor();
        }
        assert.deepEqual(await box.states(), {
          ...{ refund: "landed", logging: "dropped", retry: "landed", cards: "landed" },
          ...{ docs: "landed", yen: "failed check_failed", receipts: "blocked" },
        });
        await use(link("Review 2 tasks"), "r");
        await card("Changes").getByText("jitter(200").waitFor();
        await use(button("Keep"), "y");
        await card("Task cards").getByText("It changes tests/limits_test.sh").waitFor();
        await use(button("Keep"), "y");
        await card("Your review").getByText("You have read it all").waitFor();
      },
    );

    await step("the kept tasks are published, or merged with the page's command", async () => {
      const take = card("Take 4 tasks into main");
      if (handFor === thumb) {
        const pushed = () => box.git(["ls-remote", "--heads", "origin"]);
        await use(button("See what would be published"));
        await take.getByText("Would push").nth(3).waitFor();
        assert.equal((await pushed()).split("\n").length, 1);
        await use(button("Publish 4 tasks"));
        await take.getByText("Pushed").nth(3).waitFor();
        return assert.equal((await pushed()).split("\n").length, 5);
      }
      await box.git(["switch", "-q", "-c", "wip"]);
      const command = await take.locator(".command code", { hasText: "switch main" }).innerText();
      const ran = await box.spawn(`${box.bin}/sh`, ["-c", command], { cwd: box.root }).done;
      assert.equal(ran.code, 0, ran.stderr);
      assert.deepEqual(await subjects("wip..main"), [
        "docs: describe partial refunds",
        "feat(charge): retry on 429 and 5xx",
        "feat(limits): allow five saved cards",
        "fix(refund): send an idempotency key",
      ]);
      assert.match(box.read("src/charge.ts"), /jitter/);
      await page.getByText("Nothing to review").waitFor();
    });
  });
}
