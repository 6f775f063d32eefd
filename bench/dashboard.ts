/** The dashboard in Chromium, with 50 members, 1,000 tasks and a diff of 20,000 lines. */
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { launchChromium } from "../tests/browser/chromium.ts";
import { serve } from "../tests/dashboard/served.ts";
import { Repository } from "../tests/support/repository.ts";
import { medians, type Row } from "./support/measure.ts";
import { numbered } from "./support/rig.ts";

const [MEMBERS, TASKS, DIFF_LINES] = [50, 1000, 20_000];
const ROUNDS = 7;

export default async function (): Promise<Row[]> {
  await using large = await teamOf(MEMBERS, TASKS, DIFF_LINES);
  await using small = await teamOf(1, 1, 1);
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const [crowded, bare] = [await timesIn(page, large), await timesIn(page, small)];
  const names = {
    team: "first paint of 50 members",
    tasks: "first paint of 1,000 tasks",
    diff: "first paint of a 20,000-line diff",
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
  const list = numbered(tasks).map((name) => `- [ ] Cover case ${name}\n`).join("");
  await box.ok(["task", "add", "--from", box.write(`${box.root}/list.md`, list)]);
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
  return await medians(ROUNDS, async () => {
    const word = `news${round++}`;
    const diff = await load({ changes: `${team}:M1` }, ".added");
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
