/**
 * How lmctl bears 200 check slots. It runs from source, with a runner that only waits in the place
 * of the real ones. `LMCTL_BENCH_SCALE=0.1` makes the backlog and the slots a tenth.
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../scripts/deno.ts";
import { Repository } from "../tests/support/repository.ts";
import type { Row } from "./support/measure.ts";
import { Stopwatch } from "./support/stopwatch.ts";

const SCALE = Number(Deno.env.get("LMCTL_BENCH_SCALE") ?? 1);
const [TASKS, SLOTS, SECONDS] = [2000 * SCALE, 200 * SCALE, 30];

export default async function (): Promise<Row[]> {
  await using box = await Repository.with(`_MEMBER_ alias=Coder provider=mock check=${SECONDS}\n`);
  const tasks = Array.from({ length: TASKS }, (_, n) => ({
    title: `Make change number ${n}`,
    // So that a longer backlog doesn't also mean a larger project, tasks far apart share a file.
    body: `!write file-${n % (2 * SLOTS)}.txt change ${n}`,
  }));
  await box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(tasks) });
  const urlOf = (path: string): string => pathToFileURL(join(ROOT, path)).href;
  const imports = { [urlOf("team/gate/runner/runners.ts")]: urlOf("bench/support/idle_runner.ts") };
  const map = box.write(join(box.root, "imports.json"), JSON.stringify({ imports }));
  const deno = [Deno.execPath(), "run", "-Aq", "--no-config", `--import-map=${map}`];
  const lmctl = [...deno, join(ROOT, "cli/main.ts"), "task", "run", `--checks=${SLOTS}`];

  const { DENO_DIR } = box.env;
  const watch = new Stopwatch(box);
  box.env.DENO_DIR = DENO_DIR;
  // The first start compiles the source, which takes memory that an install doesn't need.
  await watch.time([...lmctl, "--help"], /--checks/);
  const began = performance.now();
  const peak = await watch.peak(lmctl, RegExp(`^${TASKS} landed`, "m"));
  const value = performance.now() - began;
  const [{ turns }] = box.query("SELECT sum(rounds) AS turns FROM tasks");
  assert.equal(turns, TASKS);
  // Each task is checked alone and in the queue, after the one check of the start.
  const ideal = (2 * TASKS / SLOTS + 1) * SECONDS * 1000;
  const name = `${TASKS.toLocaleString("en")} tasks, ${SLOTS} slots, a check of ${SECONDS} s`;
  const limit = { baseline: 300, against: "the limit", unit: "MiB", target: 1 };
  return [
    { name, value, baseline: ideal, against: "every slot busy", target: 1.25 },
    { name: `${name}: memory`, value: peak, ...limit },
  ];
}
