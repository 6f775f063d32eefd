/** What a soak measures. The figures of a process come from Linux's /proc. */
import { join } from "node:path";
import { processesOf } from "../../faults/processes.ts";
import type { Workload } from "./workload.ts";

/** Linux counts CPU time in hundredths of a second. */
const TICK_MS = 10;

export type Sample = Record<string, number>;

/** Gives a function that measures the state now, and the work done since it was last called. */
export function gauges(work: Workload) {
  const pids = { "task run": work.taskRun.pid, "serve": work.served.relay.pid };
  const home = work.box.lmctlHome;
  const cpuBefore: Record<string, number> = {};
  let [turnsBefore, lastId] = [0, 0];

  return async (): Promise<Sample> => {
    const turns = Number(work.value("SELECT count(*) FROM turns"));
    const sample: Sample = {
      "turns": turns,
      "tasks": Number(work.value("SELECT count(*) FROM tasks")),
      "tasks queued": Number(work.value("SELECT count(*) FROM tasks WHERE state = 'queued'")),
    };
    for (const [name, pid] of Object.entries(pids)) {
      const status = Deno.readTextFileSync(`/proc/${pid}/status`);
      const field = (key: string) => Number(status.match(new RegExp(`^${key}:\\s+(\\d+)`, "m"))[1]);
      const cpu = cpuMs(pid);
      sample[`${name}: RSS, MiB`] = field("VmRSS") / 1024;
      sample[`${name}: descriptors`] = names(`/proc/${pid}/fd`).length;
      sample[`${name}: threads`] = field("Threads");
      sample[`${name}: children`] = childrenOf(pid);
      sample[`${name}: CPU ms a turn`] = (cpu - (cpuBefore[name] ?? 0)) / (turns - turnsBefore);
      cpuBefore[name] = cpu;
    }
    const took = (prompt: string) =>
      Number(work.value(
        `SELECT min(ended_at - started_at) FROM turns
         WHERE id > ? AND kind IN ('chat', 'task') AND prompt LIKE ?`,
        lastId,
        prompt,
      ));
    const unfinished = work.rows("SELECT worktree FROM tasks WHERE state = 'queued'");
    const kept = new Set(unfinished.flatMap(({ worktree }) => worktree ?? []));
    const strays = names(join(home, "worktrees")).filter(({ name }) =>
      name !== ".scratch" && !kept.has(join(home, "worktrees", name.replace(/\.lmctl$/, "")))
    );
    Object.assign(sample, {
      "processes": (await processesOf(work.box)).length,
      "lock files": names(join(home, "locks")).length,
      "files in live/": filesBelow(join(home, "live")),
      "scratch files": filesBelow(join(home, "worktrees", ".scratch")),
      "checkouts": names(join(home, "checkouts")).length,
      "stray files in worktrees/": strays.length,
      "store's log, MiB": Deno.statSync(join(home, "teams.db-wal")).size / 2 ** 20,
      "a warm chat's turn, ms": took("%two-%"),
      "a task's turn, ms": took("%Task good-%"),
    });
    [turnsBefore, lastId] = [turns, Number(work.value("SELECT max(id) FROM turns"))];
    return sample;
  };
}

function cpuMs(pid: number) {
  const fields = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ").at(-1).split(" ");
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

/** This counts zombies, which have no environment by which the sandbox would know them. */
function childrenOf(pid: number) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "pid=", "--ppid", `${pid}`] })
    .outputSync();
  return new TextDecoder().decode(stdout).split("\n").filter(Boolean).length;
}

function names(folder: string) {
  try {
    return [...Deno.readDirSync(folder)];
  } catch (thrown) {
    if (thrown instanceof Deno.errors.NotFound) return [];
    throw thrown;
  }
}

/** Files and folders alike, at any depth. */
function filesBelow(folder: string): number {
  return names(folder).reduce(
    (sum, { name, isDirectory }) => sum + 1 + (isDirectory ? filesBelow(join(folder, name)) : 0),
    0,
  );
}
