/** One round of the fault test for tasks: runs are killed one after another, and a last one ends. */
import { settlesWithin } from "../../../team/time.ts";
import type { Repository } from "../../support/repository.ts";
import type { Running } from "../../support/running.ts";
import { until } from "../../support/sandbox.ts";
import { Dice } from "../dice.ts";
import { Disk, LAST_BYTES, NO_ROOM } from "../disk.ts";
import { freezeSome, processesOf } from "../processes.ts";
import {
  checksStartClean,
  everyCommitPasses,
  noProcessLeft,
  nothingLeftOver,
  repositoryWhole,
  tasksAccountedFor,
} from "./checks.ts";
import {
  addPlanned,
  crowd,
  GIT_STEPS,
  GROUPS,
  openProject,
  type Planned,
  three,
} from "./project.ts";

/**
 * Where a run is killed: in the set-up of a task's folder or of a clean checkout, in a check, with
 * the queue full, just
 * after one of the git commands that take, review, merge and land a task's work, as a landed task's
 * folder is removed, or at any moment. Each comes up in turn.
 */
const STEPS = [
  ...["setup", "check-setup", "check", "recheck", "queue"],
  ...Object.keys(GIT_STEPS),
  ...["removal", "any", "any"],
];
const STRAY_FAILURE = /^\s+at .*:\d+|^error:/m;
const CHECKS = {
  everyCommitPasses,
  tasksAccountedFor,
  checksStartClean,
  repositoryWhole,
  nothingLeftOver,
};

/** Gives the faults that were found, each after the name of its check, and what the round did. */
export async function runTaskRound(options: { seed: number; kills: number; program?: string }) {
  await using box = await openProject(options.program);
  using disk = Disk.under(box);
  const planned: Planned[] = [];
  const add = (tasks: Planned[]) => (planned.push(...tasks), addPlanned(box, tasks));
  const groups = Object.values(GROUPS);
  const kills: Record<string, number> = {};
  const faults: string[] = [];
  let freezes = 0;

  for (let life = 0, killed = 0, misses = 0, idle = true; killed < options.kills; life++) {
    const dice = new Dice(options.seed, "tasks", life);
    const step = STEPS[(options.seed + killed) % STEPS.length];
    // Every step gets a SIGKILL before it gets a SIGTERM, after which lmctl can still tidy up.
    const gently = (step === "any" || killed >= STEPS.length) && dice.chance(0.4);
    const addGroup = (tag: string) =>
      add(groups[(options.seed + planned.length / 2) % groups.length](tag));
    if (disk && !idle && life % 3 === 0) {
      await addGroup(`f${life}`);
      const { stderr } = await runOnFullDisk(box, dice, disk);
      const isExplained = NO_ROOM.test(stderr) && !/^\s+at .*:\d+/m.test(stderr);
      if (STRAY_FAILURE.test(stderr) && !isExplained) faults.push(`noStrayFailure: ${stderr}`);
    }
    if (step === "queue") await add(crowd(`q${life}`));
    else if (idle || life % 2 === 0) await addGroup(`g${life}`);
    const freezing = dice.chance(0.2);
    if (freezing) freezes++;
    const { signal, stderr } = await runUntilKilled(box, dice, { step, gently, freezing });
    if (STRAY_FAILURE.test(stderr)) faults.push(`noStrayFailure: ${stderr}`);
    idle = signal === undefined;
    misses = idle ? misses + 1 : 0;
    if (misses > groups.length) {
      faults.push(`everyStepReached: no run came to ${step}. The last said: ${stderr}`);
      break;
    }
    if (idle) continue;
    for await (const fault of noProcessLeft(box)) faults.push(`noOrphanGoesOn: ${step}: ${fault}`);
    kills[`${step} ${signal}`] = (kills[`${step} ${signal}`] ?? 0) + 1;
    killed++;
    if (dice.chance(0.3)) await collectGarbage(box);
  }

  // An agent that can't write its file fails its task, and says why.
  for (const { id, state, reason } of Object.values(await box.tasks())) {
    if (!disk || state !== "failed" || !NO_ROOM.test(reason)) continue;
    await box.ok(["task", "retry", id]);
    planned.find((task) => task.id === id)!.retried = true;
  }
  // The kills above may all have struck checks of tasks that never land. This one must land.
  await box.run(["task", "run", "--allow-failing"]);
  await add(GROUPS.chain("cut"));
  const run = box.start(["task", "run", "--allow-failing"]);
  const release = await holdAt(box, run, { step: "check", dice: undefined });
  await run.end("SIGKILL");
  release();

  // These two start from one commit, so only the check of the merged result can keep one out.
  await add(GROUPS.clash("last"));
  await box.run(["task", "run", "--parallel", "64"]);
  // A pass on top of work that then fails must count for nothing.
  await add(three());
  await box.run(["task", "run", "--parallel", "64"]);
  for (const [name, check] of Object.entries(CHECKS)) {
    for await (const fault of check(box, planned)) faults.push(`${name}: ${fault}`);
  }
  const states = box.query("SELECT state, count(*) FROM tasks GROUP BY 1").map(Object.values);
  const [{ standInTurns }] = box.query("SELECT count(stand_in) AS standInTurns FROM turns");
  const troubles = { freezes, fullDisks: disk?.fills ?? 0 };
  return { faults, counts: { kills, troubles, standInTurns, tasks: Object.fromEntries(states) } };
}

/** Has git throw away all that no ref holds, which is safe only while no other git writes. */
async function collectGarbage(box: Repository) {
  const isGit = ({ command }) => /\bgit /.test(command);
  await until("the run's git has ended", async () => !(await processesOf(box)).some(isGit));
  await box.git(["gc", "--quiet", "--prune=now"]);
}

/** Fills the disk under a run, just after a git command or at any moment, and then stops the run. */
async function runOnFullDisk(box: Repository, dice: Dice, disk: Disk) {
  const run = box.start(["task", "run", "--allow-failing"]);
  const step = dice.pick([...Object.keys(GIT_STEPS), "any", "any", "any"]);
  const release = await holdAt(box, run, { step, dice });
  const full = disk.fill(dice.pick(LAST_BYTES));
  release();
  await settlesWithin(run.done, dice.upTo(1000));
  full[Symbol.dispose]();
  await settlesWithin(run.done, dice.upTo(300));
  return await run.end();
}

/** It gives no signal if the run ended before it came to that step. */
async function runUntilKilled(box: Repository, dice: Dice, { step, gently, freezing }) {
  // The check of the starting commit would otherwise take most of the kills.
  const run = box.start(["task", "run", ...dice.chance(0.8) ? ["--allow-failing"] : []]);
  const frozen = freezing &&
    settlesWithin(run.done, dice.upTo(600)).then(() => freezeSome(box, dice));
  const release = await holdAt(box, run, { step, dice });
  await frozen;
  const signal = run.exited ? undefined : gently ? "SIGTERM" : "SIGKILL";
  const ended = run.end(signal);
  release();
  return { signal, stderr: (await ended).stderr };
}

/** Waits until a run has come to a step or has ended. The function that it gives lets git go on. */
async function holdAt(box: Repository, run: Running, { step, dice }) {
  const [awaited, reached] = [`${box.home}/await-${step}`, `${box.home}/reached`];
  if (step === "any") {
    await until("the run starts", () => run.stderr !== "" || run.exited);
    await settlesWithin(run.done, dice.upTo(600));
  } else if (step === "queue") {
    box.write(awaited, "");
    const sql = "SELECT count(*) AS n FROM task_runs, json_each(queue_json) WHERE pid = ?";
    await until("the queue is full", () => box.query(sql, run.pid)[0].n >= 4 || run.exited);
    // Half of the kills come as the queue's checks end and its commits land.
    if (dice.chance(0.5)) {
      Deno.removeSync(awaited);
      await settlesWithin(run.done, dice.upTo(300));
    }
  } else if (step === "removal") {
    await until("a task lands", () => /^\S+ landed/m.test(run.stderr) || run.exited);
  } else {
    box.write(awaited, "");
    await until(`the run reaches ${step}`, () => box.exists(reached) || run.exited);
  }
  return () => {
    for (const file of [awaited, reached]) if (box.exists(file)) Deno.removeSync(file);
  };
}
