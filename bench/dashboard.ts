/** The dashboard in Chromium, with 50 teams or members, 1,000 tasks and a diff of 20,000 lines. */
import assert from "node:assert/strict";
import type { Browser, Page } from "playwright-core";
import { launchChromium } from "../tests/browser/chromium.ts";
import { serve } from "../tests/dashboard/served.ts";
import { Repository } from "../tests/support/repository.ts";
import { medians, type Row } from "./support/measure.ts";
import { numbered } from "./support/rig.ts";

/** With `LMCTL_BENCH_SCALE=0.1` it is tried at a tenth of its size. */
const SCALE = Number(Deno.env.get("LMCTL_BENCH_SCALE") ?? 1);
const [TEAMS, MEMBERS, TASKS, DIFF_LINES, ROUNDS] = [50, 50, 1000, 20_000, 15]
  .map((size) => Math.ceil(size * SCALE));
/** A round of clicks: what each opens, its link, and something that only that view has. */
const CLICKS = [
  ["the Tasks tab", ".of-tab a[href*='tab=tasks']", ".task"],
  ["a task", "a.task", ".facts"],
  ["the Inbox tab", ".of-tab a[href*='tab=inbox']", ".shelf .turn"],
  ["the Flows tab", ".of-tab a[href*='tab=flows']", "main > .card .empty"],
  ["the Cost tab", ".of-tab a[href*='tab=cost']", ".chart"],
  ["the Team tab", ".of-tab a:first-child", ".bar"],
  ["a transcript", "a.who", ".panel .turn"],
];
/** A person looks at a view before they click again. */
const LOOK_MS = 300;

export default async function (): Promise<Row[]> {
  await using browser = await launchChromium();
  return [...await clickRows(browser), ...await paintRows(browser)];
}

async function clickRows(browser: Browser): Promise<Row[]> {
  await using many = await teamsOf(TEAMS, TASKS);
  await using one = await teamsOf(1, 1);
  const pages = { many: await browser.newPage(), one: await browser.newPage() };
  await using _closed = {
    [Symbol.asyncDispose]: () => pages.many.close().then(() => pages.one.close()),
  };
  for (const [page, box] of [[pages.many, many], [pages.one, one]] as const) {
    await page.goto(`${(await serve(box)).address}#team=${box.path("team.lmctl")}`);
    await page.locator(".bar").first().waitFor();
  }
  const times = await medians(ROUNDS, async () => {
    const round: Record<string, number> = {};
    for (const [view, link, content] of CLICKS) {
      for (const [size, page] of Object.entries(pages)) {
        round[`${size} ${view}`] = await clickTime(page, link, content);
      }
    }
    return round;
  });
  return CLICKS.map(([view]) => ({
    name: `Dashboard, a click on ${view}, with ${TEAMS} teams and ${TASKS} tasks`,
    value: times[`many ${view}`],
    baseline: times[`one ${view}`],
    against: "one of each",
    target: 1.5,
  }));
}

/** The team that is shown has all the tasks, which is the hardest way to share them out. */
async function teamsOf(teams: number, tasks: number): Promise<Repository> {
  const team = ["Lead", "Coder worktree=yes", "Reviewer access=read"]
    .map((pairs) => `_MEMBER_ provider=mock alias=${pairs}\n`).join("");
  const box = await Repository.with(team);
  for (const name of numbered(teams - 1)) await box.seed(`${name}/${name}.lmctl`, team);
  await box.ok(["seed"]);
  await box.ok(["team", "send", "Hello", "-t", "team.lmctl", "--to", "all"]);
  await addTasks(box, tasks);
  return box;
}

async function addTasks(box: Repository, tasks: number): Promise<void> {
  const list = numbered(tasks).map((name) => `- [ ] Cover case ${name}\n`).join("");
  await box.ok(["task", "add", "--from", box.write(`${box.root}/list.md`, list)]);
}

/** From a click on a link until the frame that has its view's content has been painted. */
async function clickTime(page: Page, link: string, content: string): Promise<number> {
  await page.waitForTimeout(LOOK_MS);
  assert.equal(await page.locator(content).count(), 0, `${content} is there before the click`);
  return await page.evaluate(`new Promise((done) => {
    const began = performance.now();
    document.querySelector(${JSON.stringify(link)}).click();
    const look = () => document.querySelector(${JSON.stringify(content)})
      ? setTimeout(() => done(performance.now() - began))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
}

async function paintRows(browser: Browser): Promise<Row[]> {
  await using large = await teamOf(MEMBERS, TASKS, DIFF_LINES);
  await using small = await teamOf(1, 1, 1);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const [crowded, bare] = [await timesIn(page, large), await timesIn(page, small)];
  const names = {
    team: "first paint of 50 members",
    tasks: "first paint of 1,000 tasks",
    diff: "first paint of a 20,000-line diff, folded",
    turn: "from a turn's end to the screen",
    task: "from a new task to the screen",
  };
  return Object.entries(names).map(([figure, name]) => ({
    name: `Dashboard, ${name}`,
    value: crowded[figure],
    baseline: bare[figure],
    against: "one of each",
  }));
}

async function teamOf(members: number, tasks: number, lines: number): Promise<Repository> {
  const box = await Repository.with(
    numbered(members)
      .map((alias, i) => `_MEMBER_ alias=${alias} provider=mock${i ? "" : " worktree=yes"}\n`)
      .join(""),
  );
  await box.ok(["seed"]);
  await addTasks(box, tasks);
  const [{ path }] = box.query("SELECT path FROM worktrees");
  const code = numbered(lines).map((name) => `export const ${name} = charge(order, "${name}");\n`);
  box.write(`${path}/large.ts`, code.join(""));
  return box;
}

async function timesIn(page: Page, box: Repository): Promise<Record<string, number>> {
  const { address, post, url } = await serve(box);
  const team = box.path("team.lmctl");
  /** From the start of a fresh load until the view's content has been painted. */
  const load = async (place: Record<string, string>, content: string): Promise<number> => {
    await page.goto("about:blank");
    await page.goto(`${address}#${new URLSearchParams({ team, ...place })}`, {
      waitUntil: "commit",
    });
    return await paintedAt(page, content) - await page.evaluate<number>("performance.timeOrigin");
  };
  let round = 0;
  return await medians(Math.ceil(ROUNDS / 2), async () => {
    const word = `news${round++}`;
    const diff = await load({ changes: `${team}:M1` }, ".file");
    const tasks = await load({ tab: "tasks" }, ".task");
    const listed = paintedAt(page, ".stack h3", String(await taskCount(page) + 1));
    const added =
      await (await fetch(url("/api/task/add", { team }), { method: "POST", body: word })).json();
    const task = await listed - added.createdAt;

    const first = await load({ member: `${team}:M1` }, ".row");
    const replied = paintedAt(page, ".reply", word);
    const { turnId } = await post("chat", "M1", `!sleep ${0.5 + round / 100}\n!say ${word}`);
    const shownAt = await replied;
    const [{ at }] = box.query("SELECT ended_at AS at FROM turns WHERE id = ?", turnId);
    assert.ok(typeof at === "number");
    return { team: first, tasks, diff, turn: shownAt - at, task };
  });
}

async function taskCount(page: Page): Promise<number> {
  return Number(await page.locator(".stack h3 .dim").first().textContent());
}

/** The moment just after the first frame that has an element with some text in it. */
function paintedAt(page: Page, selector: string, text = ""): Promise<number> {
  return page.evaluate(`new Promise(function look(done) {
    requestAnimationFrame(() => {
      const all = [...document.querySelectorAll(${JSON.stringify(selector)})];
      if (!all.some((element) => element.textContent.includes(${JSON.stringify(text)}))) look(done);
      else setTimeout(() => done(Date.now()));
    });
  })`);
}
