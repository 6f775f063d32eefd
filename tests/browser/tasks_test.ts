import assert from "node:assert/strict";
import { CHECK_SCRIPT, Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";
import { openDashboard } from "./browser.ts";

const HOSTILE = `<img/src=x/onerror="document.body.id='ran'">`;
const TEAM = `_MEMBER_ alias=Coder provider=mock worktree=yes check="sh check.sh" rounds=2
_MEMBER_ alias=Reviewer provider=mock access=read
`;

Deno.test("tasks are added, followed, retried and dropped on the page", async (t) => {
  await using box = await Repository.with(TEAM, { "check.sh": CHECK_SCRIPT, "a.txt": "old\n" });
  await box.ok(["seed"]);
  await using board = await openDashboard(box);
  const { page, card, button } = board;
  const task = (column: string, title: string) => card(column).locator(".task", { hasText: title });
  const back = () => page.getByRole("link", { name: "All tasks" }).click();
  await board.tab("Tasks");

  await t.step("a task is added by keyboard, and keeps the focus as it moves", async () => {
    await page.getByText("No tasks yet").waitFor();
    await page.getByRole("textbox", { name: "New task" }).fill(
      "Mend a\n!write a.txt bad fixable\n!spend 0.5",
    );
    await page.keyboard.press("Enter");
    await task("Queued", "Mend a").focus();
    await page.getByText("No run is going").waitFor();
    await box.add("hostile", `!write ${HOSTILE.replaceAll("/", "_")}.txt bad ${HOSTILE} \u202e`);
    await box.run(["task", "run"]);
    await task("Done", "Mend a").getByText("2 rounds · $0.50").waitFor();
    await page.keyboard.press("Enter");
    await card("Task t1").waitFor();
  });

  await t.step("it shows its rounds, each check's output, its cost and its diff", async () => {
    await card("Task t1").getByText("$0.50").waitFor();
    const [first, second] = await page.locator(".round").allTextContents();
    assert.match(first, /Round 1failed.*sh check\.sh.*exit 1.*a\.txt:bad fixable/s);
    assert.match(second, /Round 2passed.*exit 0/s);
    await card("Changes").locator(`.removed[data-old="1"]`).getByText("-old").waitFor();
    await card("Changes").locator(`.added[data-new="1"]`).getByText("+good").waitFor();
  });

  await t.step("a failed task needs you, and its hostile output and diff are text", async () => {
    await board.tab("Team");
    await board.row("Coder").getByRole("button", { name: "operator → Coder/t1" }).first().waitFor();
    assert.equal(await page.locator(".row").count(), 2, "a task's turns are on its member's row");
    await board.need("Task hostile failed").getByRole("link").click();
    await page.locator(".added").getByText(`+bad ${HOSTILE} U+202E`).waitFor();
    await page.locator(".round .output").first().getByText(HOSTILE).waitFor();
    assert.equal(await page.locator("body img, #ran").count(), 0);
  });

  await t.step("it is retried with a note, and dropped after a question", async () => {
    await page.getByRole("textbox", { name: "Note" }).pressSequentially("make it good\n");
    await card("Task hostile").getByText("queued", { exact: true }).waitFor();
    assert.equal((await box.json(["task", "show", "hostile"])).note, "make it good");
    await button("Drop").press("Enter");
    await button("Drop this task").press("Enter");
    await until("it is dropped", async () => (await box.states()).hostile === "dropped");
    await back();
    await task("Done", "hostile").getByText("dropped").waitFor();
  });

  await t.step("each review is there, with its verdict", async () => {
    await box.add("seen", "!write b.txt fine\n!say VERDICT: APPROVE");
    await box.run(["task", "run", "--review", "Reviewer"]);
    await page.locator(".task", { hasText: "Task seen" }).click();
    const { history: [{ review }] } = await box.json(["task", "show", "seen"]);
    const verdict = { approve: "approved", reject: "rejected" }[review.verdict] ?? "no verdict";
    await page.locator(".round").first().getByText(`Review by ${review.reviewer} ${verdict}`)
      .waitFor();
  });

  await t.step("a link to a task or a team that isn't there says so", async () => {
    await board.visit({ tab: "tasks", team: box.path("team.lmctl"), task: "gone" });
    await page.getByText("Task not found").waitFor();
    await board.visit({ team: box.path("gone.lmctl") });
    await page.getByText("Team not found").waitFor();
    await page.locator(".chip").click();
  });

  await t.step("a member with a worktree shows its diff", async () => {
    await board.pick("Coder");
    await board.send("!write c.txt fresh");
    await page.locator(".reply").getByText("wrote c.txt").waitFor();
    await page.getByRole("link", { name: "Changes" }).click();
    await page.locator(".file", { hasText: "c.txt" }).getByText("+fresh").waitFor();
  });
});

Deno.test("two clones of a team are told apart, with their checks and waiting tasks", async (t) => {
  const team = '_MEMBER_ alias=Coder provider=claude budget=5 check="cat result.tap"\n';
  await using box = await Repository.with(team, { "result.tap": "# all fine\n" });
  new StandIn(box);
  await box.git(["clone", "-q", ".", box.path("../second")]);
  for (const file of ["../second/team.lmctl", "team.lmctl"]) await box.ok(["seed", file]);
  await box.ok(["chat", "Coder", "hi", "--check", "cat result.tap"]);
  await using board = await openDashboard(box);
  const { page, card } = board;
  await board.visit({ team: box.path("team.lmctl") });

  await t.step("a check's output is shown as it was printed, and has no cost", async () => {
    await board.pick("Coder");
    const check = page.locator(".turn", { hasText: "Coder's work" });
    await check.locator("pre.output").getByText("# all fine").waitFor();
    assert.doesNotMatch(await check.innerText(), /operator|n\/a/);
    await page.keyboard.press("Escape");
  });

  await t.step("a member whose only task waits for an answer is waiting", async () => {
    await box.add("a", `%shell ${JSON.stringify(["lmctl", "ask", "Which database?"])}`);
    box.start(["task", "run", "--ask"]);
    await board.row("Coder").getByText("waiting on task a").waitFor();
    await board.need("Coder/a asks").getByText("project/team.lmctl").waitFor();
  });

  await t.step("that task isn't among the running, and its own page takes the answer", async () => {
    await board.tab("Tasks");
    await card("This run").locator(".lit", { hasText: "waiting for you" }).getByText("1").waitFor();
    assert.equal(await card("Running").locator(".task").count(), 0);
    await card("Waiting").getByRole("link").click();
    await card("Task a").getByText("Which database?").first().waitFor();
    await page.getByRole("textbox", { name: "Answer to Coder/a" }).fill("SQLite");
    await board.button("Answer").click();
    await until(
      "it is answered",
      () => box.query("SELECT answer FROM asks")[0].answer === "SQLite",
    );
    await page.getByRole("link", { name: "Transcript" }).click();
    await page.getByRole("log").getByText("[lmctl] Task a").first().waitFor();
  });

  await t.step("their caps and costs carry their folders", async () => {
    await board.tab("Cost");
    for (const folder of ["project", "second"]) {
      await card("Caps").getByText(`${folder}/team.lmctl:Coder, today`).waitFor();
      await card("By member").getByText(`${folder}/team.lmctl:Coder`).waitFor();
    }
    assert.match(await box.ok(["status"]), /second\/team: Coder's budget=/);
  });
});
