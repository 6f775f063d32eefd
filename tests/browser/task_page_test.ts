/** The board, a task's page and its diff tell what is so. */
import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

const TEAM = `_MEMBER_ alias=Coder provider=mock check="sh check.sh" rounds=2
_MEMBER_ alias=Slow provider=mock check="sh check.sh" check_timeout=1s rounds=1
_MEMBER_ alias=Reader provider=mock access=read
`;
/** `left` and `right` each pass once the other is written too, and fail together. */
const CHECK = `if [ -e crash ]; then echo "!fail provider_error"; exit 1; fi
if [ -e slow ]; then sleep 600; fi
if [ -e left ] && [ -e right ]; then echo "both sides"; exit 1; fi
for side in left right; do
  [ -e $side ] || continue
  touch "$HOME/$side"
  until [ -e "$HOME/left" ] && [ -e "$HOME/right" ]; do sleep 0.1; done
done
`;
const FILES = { "check.sh": CHECK, "old.txt": "moved\n", "run.sh": "true\n", "kind": "a file\n" };
const TYPED = "See src/__init__.py and src/**/*.ts, *all* of them";
const DAY = 20 * 3_600_000;

Deno.test("the board and a task's page tell what is so", async (t) => {
  await using box = await Repository.with(TEAM, FILES);
  Deno.symlinkSync("old.txt", box.path("pointer"));
  await box.commit();
  await box.ok(["seed"]);
  const list = Object.entries({
    crash: `${TYPED}\n!spend 0.25\n!write crash x`,
    slow: "!write slow x",
    left: "!write left x",
    right: "!write right x",
    files: "!say STUCK: by hand",
    idle: "!say Nothing to do",
    second: "!write second x",
    third: "!write third x",
    onward: "!write onward x",
  }).map(([id, body]) => ({
    ...{ id, title: `Task ${id}`, body, for: id === "slow" ? "Slow" : "Coder" },
    after: { second: ["crash"], third: ["second"], onward: ["idle"] }[id],
  }));
  const addAll = (tasks: object[], name: string) =>
    box.ok(["task", "add", "--from", box.write(`${box.root}/${name}.json`, JSON.stringify(tasks))]);
  await addAll(list, "night");
  await box.run(["task", "run", "--parallel", "8"]);
  await using board = await openDashboard(box);
  const { page, card, button } = board;
  const team = box.path("team.lmctl");
  const open = async (task: string) => {
    await board.visit({ team, tab: "tasks", task });
    await card(`Task ${task}`).waitFor();
    return card(`Task ${task}`);
  };
  const focused = () => page.evaluate("document.activeElement.tagName");

  await t.step(
    "a failed task needs you by its title, and its text is as it was typed",
    async () => {
      await board.need("Task crash failed: Task crash").waitFor();
      await (await open("crash")).locator(".text").getByText(TYPED).waitFor();
    },
  );

  await t.step(
    "a failed turn, a timeout and a failure with other work have their causes",
    async () => {
      await card("Task crash").getByText("scripted failure").waitFor();
      assert.equal(await page.locator(".round").count(), 1);
      await open("slow");
      await card("Rounds").getByText("didn't end within 1s").waitFor();
      const { left } = await box.states();
      await open(left === "landed" ? "right" : "left");
      const first = page.locator(".round").first();
      await first.getByText("passed alone, but together with what landed").waitFor();
      await first.locator(".output").getByText("both sides").waitFor();
    },
  );

  await t.step("a blocked task says what it waits for, and is freed there", async () => {
    await (await open("onward")).getByText("idle: Task idle, which changed nothing").waitFor();
    await button("Go ahead without it").click();
    await card("Task onward").getByText("No run is going").waitFor();
    await (await open("third")).getByText("second, and so for crash: Task crash, which failed")
      .waitFor();
    await button("Retry crash").click();
    await card("Task third").getByText("queued", { exact: true }).waitFor();
    const { crash, second, onward } = await box.states();
    assert.deepEqual([crash, second, onward], ["queued", "queued", "queued"]);
  });

  await t.step("a task's time is its agents' work, however late it is retried", async () => {
    box.query(`UPDATE tasks SET started_at = started_at - ${DAY} WHERE name = 'crash'`);
    box.query(
      `UPDATE turns SET started_at = id * 60000, ended_at = id * 60000 + 5500
       WHERE task_id = (SELECT id FROM tasks WHERE name = 'crash')`,
    );
    await (await open("crash")).getByText("11s of work").waitFor();
  });

  await t.step("an old note is removed, and the focus stays near after Drop", async () => {
    await box.ok(["task", "retry", "slow", "Go faster"]);
    await (await open("slow")).getByText("Go faster").waitFor();
    await button("Remove the note").click();
    await page.getByText("Go faster").waitFor({ state: "detached" });
    assert.equal((await box.json(["task", "show", "slow"])).note, null);
    await button("Drop").press("Enter");
    await page.keyboard.press("Enter");
    await page.getByText("Dropped slow.").waitFor();
    assert.equal(await page.locator(".decide:focus-within").count(), 1);
  });

  await t.step("links, modes, renames and changes of type are as git has them", async () => {
    const { worktree } = await box.json(["task", "show", "files"]);
    Deno.renameSync(`${worktree}/old.txt`, `${worktree}/new.txt`);
    Deno.chmodSync(`${worktree}/run.sh`, 0o755);
    for (const name of ["kind", "pointer"]) Deno.removeSync(`${worktree}/${name}`);
    for (const name of ["kind", "pointer", "link"]) {
      Deno.symlinkSync("new.txt", `${worktree}/${name}`);
    }
    box.write(
      `${worktree}/long.txt`,
      Array.from({ length: 5000 }, (_, i) => `line ${i}\n`).join(""),
    );
    box.query("UPDATE tasks SET body = '!say Done' WHERE name = 'files'");
    await box.ok(["task", "retry", "files"]);
    await box.ok(["task", "run", "files"]);

    const { promise: held, resolve: release } = Promise.withResolvers<void>();
    await page.route("**/api/diff?*", (route) => held.then(() => route.continue()));
    await open("files");
    await card("Changes").getByText("Loading…").waitFor();
    release();
    await card("Changes").getByText("6 files +5003 −2").waitFor();
    assert.deepEqual(await page.locator(".file summary").allInnerTexts(), [
      "kind file → link, mode 100644 → 120000 +1 −1",
      "link new link +1 −0",
      "long.txt new +5000 −0 · folded, as the diff is long",
      "new.txt renamed from old.txt +0 −0",
      "pointer link +1 −1",
      "run.sh file → executable, mode 100644 → 100755 +0 −0",
    ]);
    const { commit, changes } = await box.json(["task", "show", "files"]);
    assert.match(
      await box.git(["show", "--shortstat", commit]),
      /6 files changed, 5003 ins.*, 2 del/,
    );
    assert.deepEqual(changes, { files: 6, added: 5003, removed: 2 });
    const diff = await fetch(board.server.url("/api/diff", { team, task: "files" }));
    const shell = box.spawn(`${box.bin}/sh`, ["-c", (await diff.json()).command], {
      cwd: box.root,
    });
    assert.match((await shell.done).stdout, /^\+line 4999$/m);
    await page.getByText("long.txt").click();
    await page.getByText("+line 4999").waitFor({ state: "attached" });
  });

  await t.step(
    "a change that was asked for can be withdrawn, and its text comes back",
    async () => {
      await page.locator(".removed", { hasText: "a file" }).click();
      await page.getByRole("textbox", { name: "Comment on kind:1 (removed)" }).fill("Keep this");
      await page.reload();
      await page.getByRole("button", { name: "Ask for a change" }).click();
      await button("Send").click();
      await button("Withdraw the change").click();
      await page.getByRole("button", { name: "Ask for a change" }).click();
      const note = page.getByRole("textbox", { name: "What should change" });
      await until(
        "it is back",
        async () => await note.inputValue() === "kind:1 (removed)\n> a file\nKeep this",
      );
      assert.equal((await box.states()).files, "landed");
    },
  );

  await t.step(
    "a note that is sent again is a new request only if its comments differ",
    async () => {
      const keys: string[] = [];
      await page.route(/api\/task\/retry/, (route) => {
        keys.push(new URL(route.request().url()).searchParams.get("key"));
        return route.abort();
      }, { times: 3 });
      const send = async (count: number) => {
        await button("Send").click();
        await until("it is sent", () => keys.length === count);
        await page.getByRole("alert").getByText("it can't run twice").waitFor();
      };
      await send(1);
      await send(2);
      await page.locator(".removed", { hasText: "a file" }).click();
      await page.getByRole("textbox", { name: "Comment on kind:1 (removed)" }).fill("And this");
      await send(3);
      assert.deepEqual(keys.map((key) => key === keys[0]), [true, true, false]);
    },
  );

  await t.step("a task that was cut off has the cost that is known", async () => {
    await box.add("cut", "!spend 0.5\n!sleep 600");
    const run = box.start(["task", "run", "cut"]);
    await until("it has spent", () => box.query("SELECT 1 FROM turns WHERE cost_usd = 0.5").length);
    Deno.kill(run.pid, "SIGKILL");
    await (await open("cut")).getByText("its run was cut off").waitFor();
    await card("Task cut").getByText(/^(at least )?\$0\.50$/).waitFor();
    await board.tab("Tasks");
    await page.locator(".task", { hasText: "Task cut" }).getByText("$0.50").waitFor();
    await card("Last run").getByText("cut off").waitFor();
  });

  await t.step("only a member that may edit is offered a task", async () => {
    const offered = await page.getByLabel("Who does it").locator("option").allInnerTexts();
    assert.deepEqual(offered, ["Any member", "Coder", "Slow"]);
  });

  await t.step("Back keeps the board's search, its scroll and its length", async () => {
    await addAll(Array.from({ length: 30 }, (_, i) => ({ title: `Cover case ${i}` })), "more");
    await page.getByRole("searchbox").fill("cover");
    await button("Show more").press("Enter");
    assert.equal(await focused(), "A");
    const last = page.locator(".task", { hasText: "Cover case 29" });
    await last.scrollIntoViewIfNeeded();
    const scroll = () => page.locator(".page").evaluate((it) => it.scrollTop);
    const before = await scroll();
    await last.click();
    await page.getByRole("heading", { name: "Cover case 29" }).waitFor();
    await page.goBack();
    await until("the scroll is back", async () => before > 0 && await scroll() === before);
    assert.equal(await page.getByRole("searchbox").inputValue(), "cover");
  });

  await t.step("on a phone the failures come first, in no box that scrolls", async () => {
    await page.getByRole("searchbox").fill("");
    await page.setViewportSize({ width: 390, height: 844 });
    await card("Failed").getByRole("link").waitFor();
    const [failed, queued] = await Promise.all(
      ["Failed", "Queued"].map((name) => card(name).boundingBox()),
    );
    assert.ok(failed.y < queued.y);
    const scrolling = await page.locator(".stack").evaluateAll((all) =>
      all.filter((it) => it.scrollHeight > it.clientHeight).length
    );
    assert.equal(scrolling, 0);
  });

  await t.step("the Cost tab has what each model landed, as `cost --by model` does", async () => {
    const { rows } = await box.json(["cost", "--by", "model", "--since", "7d"]);
    const { landed, firstRound, failed, costPerLandedUsd } = rows.find(({ model }) =>
      model === "mock-1"
    );
    assert.equal(landed, 2);
    await board.visit({ team, tab: "cost", days: "7" });
    const row = card("What each model landed").getByRole("row", { name: "mock-1" });
    await row.waitFor();
    assert.deepEqual(
      await row.getByRole("cell").allInnerTexts(),
      [landed, firstRound, failed].map(String).concat(`$${costPerLandedUsd.toFixed(2)}`),
    );
  });

  await t.step(
    "Keep saves a task that was left out, and holds only for what was read",
    async () => {
      const { left, right, files } = await box.tasks();
      const { id, rounds } = left.state === "landed" ? left : right;
      await box.git(["cherry-pick", files.commit]);
      const query = { team, task: id, round: String(rounds + 1) };
      const stale = await fetch(board.server.url("/api/task/keep", query), { method: "POST" });
      assert.match((await stale.json()).message, /has landed anew/);
      await board.visit({ team, tab: "tasks", review: "yes", task: id });
      await card(`Task ${id}`).getByText("left out when you took files").waitFor();
      await button("Keep").click();
      await card("Your review").getByText("1 kept").waitFor();
      assert.equal((await box.tasks())[id].reason, null);
    },
  );

  await t.step("a task leads to its pull request", async () => {
    const link = { state: "open", url: "https://example.test/pull/12", number: 12 };
    const [{ id: taskId }] = box.query("SELECT id FROM tasks WHERE name = 'files'");
    const row = [taskId, ...Object.values(link), JSON.stringify({ taskId, ...link })];
    box.query("INSERT INTO pull_requests VALUES (?, ?, ?, ?, ?)", ...row);
    const shown = (await open("files")).getByRole("link", { name: "#12 open" });
    assert.equal(await shown.getAttribute("href"), link.url);
  });
});

/** Each task passes alone once all three are written. With another, it waits while `hold` exists. */
const QUEUE_CHECK = `if [ -e "$HOME/broken" ]; then echo "the database is down"; exit 1; fi
set -- q?; [ -e "$1" ] || exit 0
touch "$HOME/$1"
until [ -e "$HOME/q1" ] && [ -e "$HOME/q2" ] && [ -e "$HOME/q3" ]; do sleep 0.1; done
echo "checking $# together, with $MY_API_TOKEN"
while [ $# -gt 1 ] && [ -e "$HOME/hold" ]; do sleep 0.1; done
`;

Deno.test("a run is started and stopped on the page, and outlives the relay", async (t) => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n", {
    "check.sh": QUEUE_CHECK,
  });
  box.env.MY_API_TOKEN = "made-up-secret-0123456789";
  await box.ok(["seed"]);
  await box.ok(["task", "run", "--check", "sh check.sh", "--into", "night"]);
  for (const id of ["q1", "q2", "q3"]) await box.add(id, `!write ${id} x`);
  for (const name of ["hold", "broken"]) box.write(`${box.home}/${name}`, "");
  await using board = await openDashboard(box);
  const { page, card, button, server } = board;
  const budget = page.getByRole("textbox", { name: "Budget" });
  await page.getByRole("link", { name: "No run is going: start one" }).click();
  await button("Start a run…").click();

  await t.step("a start with other flags than those shown is refused", async () => {
    await page.locator(".kept").getByText("--check 'sh check.sh'").waitFor();
    const query = { team: box.path("team.lmctl"), kept: "" };
    const answer = await fetch(server.url("/api/run/start", query), { method: "POST" });
    assert.match((await answer.json()).message, /would keep have changed/);
  });

  await t.step("a wrong value and a check that already fails are told", async () => {
    await budget.fill("plenty");
    await button("Start the run").click();
    await page.getByRole("alert").getByText('--budget is "plenty"').waitFor();
    await budget.fill("");
    await button("Start the run").click();
    await card("Last run").locator(".output").getByText("the database is down").waitFor();
    await page.getByLabel("Start though the check fails").waitFor();
    Deno.removeSync(`${box.home}/broken`);
  });

  await t.step("the queue has its order, and each check's runner and output", async () => {
    await button("Start the run").click();
    const entries = card("Queue").getByRole("listitem");
    await entries.filter({ hasText: /^2q\d.*on localchecking 3 together/ }).waitFor();
    await entries.filter({ hasText: /^1q\d.*on localchecking 2 together/ }).waitFor();
    const queued = Object.values(await box.tasks()).filter(({ queuePlace }) => queuePlace)
      .sort((a, b) => a.queuePlace - b.queuePlace).map(({ id }) => id);
    assert.deepEqual(await entries.locator(".id").allInnerTexts(), queued);
    assert.doesNotMatch(await card("Queue").innerText(), /made-up-secret/);
  });

  await t.step("Stop leaves the tasks queued, and the next run goes on with no relay", async () => {
    await button("Stop the run").click();
    await card("Last run").getByText("stopped").waitFor();
    await card("Last run").getByText("No run is going for the 2 queued").waitFor();
    await button("Start a run…").click();
    await button("Start the run").click();
    await card("Queue").getByText("checking 2 together").first().waitFor();
    await box.ok(["serve", "stop"]);
    Deno.removeSync(`${box.home}/hold`);
    await until(
      "the run has ended",
      () => box.query("SELECT 1 FROM task_runs WHERE ended_at").length,
    );
    assert.deepEqual(await box.states(), { q1: "landed", q2: "landed", q3: "landed" });
    assert.equal(await box.git(["rev-list", "--count", "main..night"]), "3");
  });
});
