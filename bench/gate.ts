/**
 * What the gate costs. It uses only commands, so `--against` can run it on any revision's install.
 * `LMCTL_BENCH_SCALE=0.1` makes every size a tenth, to try the measure out.
 */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runInProject, serveNpmPackages } from "../tests/real/support/packages.ts";
import { Repository } from "../tests/support/repository.ts";
import { medians, type Row } from "./support/measure.ts";
import { STAND_IN } from "./support/rig.ts";
import { letOthersRun } from "./support/side_by_side.ts";
import { Stopwatch } from "./support/stopwatch.ts";

const SCALE = Number(Deno.env.get("LMCTL_BENCH_SCALE") ?? 1);
const PARALLEL = 4;

const scaled = (size: number): number => Math.ceil(size * SCALE);
const shown = (size: number): string => scaled(size).toLocaleString("en");
const team = (pairs: string): string => `_MEMBER_ alias=Coder provider=mock ${pairs}\n`;

export default async function (): Promise<Row[]> {
  return [await withNoCheck(), await setUpRuns(), await manyFiles(), ...await hugeFiles()];
}

async function withNoCheck(): Promise<Row> {
  const time = async (count: number): Promise<number> => {
    await using box = await Repository.with(team(""));
    return await land(box, count);
  };
  const { many, one } = await medians(5, async () => ({
    many: await time(scaled(40)),
    one: await time(1),
  }));
  return { name: `${shown(40)} tasks, no check`, value: many, baseline: one, against: "one task" };
}

/** Each task's own folder is set up too, so only the runs in folders where a check ran are counted. */
async function setUpRuns(): Promise<Row> {
  await letOthersRun();
  const pairs = 'setup="npm ci" check="pwd -P >> $HOME/checks; node -r cents -e 0"';
  await using box = await Repository.with(team(pairs), { ".gitignore": "node_modules/\n" });
  await using _registry = serveNpmPackages(box, { cents: "" });
  box.link("node");
  box.link("npm");
  Deno.renameSync(join(box.bin, "npm"), join(box.bin, "real-npm"));
  box.write("package.json", "{}");
  await runInProject(box, "real-npm install cents");
  box.writeScript(
    join(box.bin, "npm"),
    '#!/bin/sh\npwd -P >> "$HOME/installs"\nexec real-npm "$@"\n',
  );
  await box.commit();
  await land(box, scaled(20));
  const [checks, installs] = ["checks", "installs"]
    .map((name) => box.read(join(box.home, name)).trimEnd().split("\n"));
  return {
    name: `npm ci for the checks of ${shown(20)} tasks`,
    value: installs.filter((folder) => checks.includes(folder)).length,
    baseline: new Set(checks).size,
    against: `checkouts, ${checks.length} checks`,
    unit: "",
    target: 1,
  };
}

async function manyFiles(): Promise<Row> {
  const time = async (files: number): Promise<number> => {
    await letOthersRun();
    await using box = await Repository.with(team("check=true"));
    for (let n = 0; n < scaled(files); n++) box.write(`src/${n % 500}/${n}.txt`, `file ${n}\n`);
    // git would otherwise pack the objects in the background, during the measure.
    await box.git(["config", "gc.auto", "0"]);
    await box.commit();
    await box.git(["repack", "-adq"]);
    return await land(box, PARALLEL);
  };
  const [baseline, value] = [await time(5_000), await time(50_000)];
  const name = `${PARALLEL} checked tasks, ${shown(50_000)} files`;
  return { name, value, baseline, against: `${shown(5_000)} files`, target: 12 };
}

async function hugeFiles(): Promise<Row[]> {
  const limit = { baseline: 200, against: "the limit", unit: "MiB", target: 1 };
  return [
    { name: `memory, a text file of ${shown(500)} MB`, value: await refusing(1, 500), ...limit },
    { name: `memory, six of ${shown(100)} MB`, value: await refusing(6, 100), ...limit },
  ];
}

/** The peak memory of lmctl and its children together, in a run whose agent leaves large files. */
async function refusing(count: number, megabytes: number): Promise<number> {
  await letOthersRun();
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=claude rounds=1\n", {
    ".gitattributes": "* text=auto\n",
  });
  const watch = new Stopwatch(box);
  box.env.STAND_IN_TAKES = join(box.root, "data");
  const paths = Array.from({ length: count }, (_, n) => box.write(`../data/${n}.txt`, ""));
  for (const path of paths) {
    for (let n = 0; n < scaled(megabytes); n++) {
      Deno.writeTextFileSync(path, megabyte(), { append: true });
    }
  }
  box.link("mv");
  box.link("claude", STAND_IN);
  await box.add("huge", "");
  const peak = await watch.peakTogether([watch.launcher, "task", "run"]);
  assert.ok(!paths.some((path) => existsSync(path)), "the agent didn't take the files");
  const { state } = (await box.tasks()).huge;
  // A revision without the guard lands the files, which is no figure for refusing them.
  if (state === "landed") return NaN;
  assert.match(await box.ok(["task", "show", "huge"]), /0\.txt.* is [\d.]+ MB/);
  return peak;
}

/** Lines of random text, which git can compress only a little. */
function megabyte(): string {
  const line = (): string => crypto.getRandomValues(new Uint8Array(7_500)).toBase64();
  return Array.from({ length: 100 }, line).join("").replace(/(.{99})./g, "$1\n");
}

/** The time of one run, in which each task writes a file and lands. */
async function land(box: Repository, count: number): Promise<number> {
  const watch = new Stopwatch(box);
  const tasks = Array.from({ length: count }, (_, n) => ({
    title: `Make change number ${n}`,
    body: `!write file-${n}.js export const aRatherLongNameForTheChange = ${n};`,
  }));
  const list = box.write(join(box.home, "tasks.json"), JSON.stringify(tasks));
  await watch.lmctl(["task", "add", "--from", list], /new task/);
  return watch.lmctl(["task", "run", `--parallel=${PARALLEL}`], RegExp(`^${count} landed`, "m"));
}
