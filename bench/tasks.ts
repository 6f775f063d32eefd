/** What a backlog costs beyond its agents' own time, and how that grows with its length. */
import assert from "node:assert/strict";
import { Repository } from "../tests/support/repository.ts";
import { medians, type Row } from "./support/measure.ts";
import { letOthersRun } from "./support/side_by_side.ts";
import { Stopwatch } from "./support/stopwatch.ts";

const TEAM = "_MEMBER_ alias=Lead provider=mock\n_MEMBER_ alias=Coder provider=mock\n";
const PARALLEL = 8;
/** Up to 48 tasks are under way at once, and two that changed the same file would conflict. */
const FILES = 64;

export default async function (): Promise<Row[]> {
  const slow = await timeRun(40, 2);
  const [short, long] = [await timeRun(100, 0), await timeRun(1000, 0)];
  return [
    {
      name: `40 tasks of 2 s, ${PARALLEL} at once`,
      value: slow,
      baseline: 40 * 2000 / PARALLEL,
      against: "their turns alone",
      target: 1.25,
    },
    { name: "1,000 tasks", value: long, baseline: short, against: "100 tasks", target: 12 },
    ...await timeList(),
  ];
}

/** One run, in which each task makes a worktree, changes a file and lands. There is no check. */
async function timeRun(count: number, seconds: number): Promise<number> {
  await letOthersRun();
  await using box = await Repository.with(TEAM);
  const watch = await addTasks(box, count, seconds);
  const time = await watch.lmctl(
    ["task", "run", "--parallel", String(PARALLEL)],
    new RegExp(`^${count} landed`, "m"),
  );
  assert.equal(await box.git(["rev-list", "--count", "main..lmctl/team/landed"]), String(count));
  return time;
}

async function timeList(): Promise<Row[]> {
  await using box = await Repository.with(TEAM);
  const watch = await addTasks(box, 10_000, 0);
  const { text, json, health } = await medians(11, async () => ({
    text: await watch.lmctl(["task", "list"], /^10000 queued/m),
    json: await watch.lmctl(["task", "list", "--json"], /"id":"t10000"/),
    health: await watch.lmctl(["health", "team.lmctl"], /Coder/),
  }));
  const base = { baseline: health, against: "health", target: 5 };
  return [
    { name: "task list, 10,000 tasks", value: text, ...base },
    { name: "task list --json, 10,000 tasks", value: json, ...base },
  ];
}

/** Tasks share their files, so that a longer backlog doesn't also mean a larger project to check out. */
async function addTasks(box: Repository, count: number, seconds: number): Promise<Stopwatch> {
  const watch = new Stopwatch(box);
  const tasks = Array.from({ length: count }, (_, i) => ({
    title: `Make change number ${i + 1}`,
    body: `!sleep ${seconds}\n!write file-${i % FILES}.txt change ${i + 1}`,
  }));
  const list = box.write(`${box.home}/tasks.json`, JSON.stringify(tasks));
  await watch.lmctl(["task", "add", "--from", list], /new tasks/);
  return watch;
}
