/**
 * What a second ssh host gives, with the real sshd. It needs root and what `test:runners` needs.
 * `LMCTL_BENCH_SCALE=0.1` makes the tasks and their check a tenth, to try the measure out.
 */
import { Project } from "../tests/runners/support/project.ts";
import { SshHosts } from "../tests/runners/support/ssh_hosts.ts";
import type { Row } from "./support/measure.ts";
import { letOthersRun } from "./support/side_by_side.ts";
import { Stopwatch } from "./support/stopwatch.ts";

const SCALE = Number(Deno.env.get("LMCTL_BENCH_SCALE") ?? 1);
const SLOTS = 4;
/** Enough that the start check, which no second host can share, is a small part of the run. */
const TASKS = Math.ceil(48 * SCALE);
/** The check sleeps, because both hosts have the same cores. */
const SECONDS = 5 * SCALE;

export default async function (): Promise<Row[]> {
  const [baseline, value] = [await land(["build1"]), await land(["build1", "build2"])];
  const name = `${TASKS} tasks, ${SLOTS} slots on each of two ssh hosts`;
  return [{ name, value, baseline, against: `${SLOTS} slots on one`, target: 1 / 1.7 }];
}

/** The time of a whole run, from before the first connection. Both get as many agents. */
async function land(hosts: string[]): Promise<number> {
  await letOthersRun();
  await using rig = await SshHosts.start();
  await using box = await Project.on(rig);
  const watch = new Stopwatch(box);
  box.configure(`ssh = ${JSON.stringify(hosts)}\nslots = ${SLOTS}`);
  await box.prepare(`check="sleep ${SECONDS}"`);
  await box.addIndependentTasks(TASKS);
  return await watch.lmctl(["task", "run", "--parallel=8"], RegExp(`^${TASKS} landed`, "m"));
}
