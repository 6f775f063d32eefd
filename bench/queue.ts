/**
 * What the queue gains with a slow check. It uses only commands, so `--against` can run it on a
 * revision that has no `--checks`. `LMCTL_BENCH_SCALE=0.1` makes each check a tenth as long.
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "../tests/support/repository.ts";
import type { Row } from "./support/measure.ts";
import { letOthersRun } from "./support/side_by_side.ts";
import { Stopwatch } from "./support/stopwatch.ts";

interface Case {
  name: string;
  checks: number;
  /** What the check does while it takes its time. */
  work?: string;
  /** The file that every fourth task writes, which fails it. */
  fourth?: "bad" | "clash";
  tasks?: number;
}

const SECONDS = 5 * Number(Deno.env.get("LMCTL_BENCH_SCALE") ?? 1);
const BUSY = `n=0; while [ $n -lt ${SECONDS * 200_000} ]; do n=$((n + 1)); done`;
const CASES: Case[] = [
  { name: "32 tasks, 8 checks at once", checks: 8 },
  { name: "32 tasks, 32 checks at once", checks: 32 },
  { name: "a quarter fail alone, 8 at once", checks: 8, fourth: "bad" },
  { name: "a quarter fail together, 8 at once", checks: 8, fourth: "clash" },
  { name: "16 tasks, a check that keeps a core busy", checks: 4, work: BUSY, tasks: 16 },
];

export default async function (): Promise<Row[]> {
  const rows: Row[] = [];
  for (const each of CASES) rows.push(...await measure(each));
  return rows;
}

async function measure(given: Case): Promise<Row[]> {
  const { name, checks, work = `sleep ${SECONDS}`, fourth, tasks: count = 32 } = given;
  await letOthersRun();
  // Each task that clashes does so with the one before it, so one of the two lands.
  const rules = 'for f in clash-*; do [ ! -e "good-${f#clash-}" ] || exit 1; done; ! ls bad-*';
  await using box = await Repository.with(
    '_MEMBER_ alias=Coder provider=mock check="sh check.sh"\n',
    {
      "check.sh": `${work}\n${rules}\n`,
    },
  );
  const hasQueue = (await box.ok(["task", "run", "--help"])).includes("--checks");
  if (hasQueue) box.confine();
  const watch = new Stopwatch(box);
  const tasks = Array.from({ length: count }, (_, n) => ({
    title: `Make change number ${n}`,
    body: `!write ${fourth && n % 4 === 3 ? `${fourth}-${n - 1}` : `good-${n}`} x`,
  }));
  const list = box.write(join(box.home, "tasks.json"), JSON.stringify(tasks));
  await watch.lmctl(["task", "add", "--from", list], /new task/);

  const began = performance.now();
  const run = await box.run(["task", "run", `--parallel=${checks}`]);
  const value = performance.now() - began;
  assert.match(run.stdout, RegExp(`^${fourth ? count * 3 / 4 : count} landed`, "m"));
  const sql = hasQueue
    ? "SELECT count(*) AS n FROM checks WHERE task_id IS NOT NULL"
    : "SELECT count(*) AS n FROM turns WHERE kind = 'check'";
  const [{ n: ended }] = box.query(sql);
  return [
    { name, value, baseline: count * SECONDS * 1000, against: `${count} times ${SECONDS} s` },
    {
      name: `${name}: checks that ended`,
      value: Number(ended),
      unit: "",
      baseline: count,
      against: "tasks",
    },
  ];
}
