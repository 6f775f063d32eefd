/** Lists and signals processes. Deno can do neither under a scoped run permission. */
import { LmctlError, reasonOf } from "../../error.ts";
import { runProgram } from "./programs.ts";

export interface ListedProcess {
  pid: number;
  parent: number;
  group: number;
  /** It started between these times, as `ps` gives its age at some moment of a run that may be slow. */
  started: { from: number; to: number };
  isGit: boolean;
  /** Whether its environment has the mark that was asked about. */
  marked: boolean;
  isSuspended: boolean;
}

/** A `NAME=value`, or a test of a text that has a process's variables, each between spaces. */
export type ProcessMark = string | ((variables: string) => boolean);

/** Every process that still runs. */
export async function listProcesses(mark: ProcessMark = () => false): Promise<ListedProcess[]> {
  // With `e`, ps prints each environment after the command.
  const columns = ["pid", "ppid", "pgid", "stat", "etime", "command"];
  const began = Date.now();
  const listing = await run("ps", ["axeww", ...columns.flatMap((name) => ["-o", `${name}=`])]);
  const ended = Date.now();
  return listing.split("\n").flatMap((row) => {
    const [, pid, parent, group, state, age, program] =
      row.match(/^ *(\d+) +(\d+) +(\d+) (.)\S* +(\S+) *(\S*)/) ?? [];
    if (!pid || state === "Z") return [];
    const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
    const ageMs = (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
    return [{
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: { from: began - ageMs, to: ended - ageMs },
      isGit: /(^|\/)git$/.test(program),
      isSuspended: state === "T",
      marked: typeof mark === "string" ? `${row} `.includes(` ${mark} `) : mark(`${row} `),
    }];
  });
}

/** Some of the processes, with their descendants and their process groups. Never this one. */
export function withOffspring(
  processes: ListedProcess[],
  isChosen: (process: ListedProcess) => boolean,
): ListedProcess[] {
  const others = processes.filter(({ pid }) => pid !== Deno.pid);
  const found = new Set(others.filter(isChosen).map(({ pid }) => pid));
  for (let before = 0; before !== found.size;) {
    before = found.size;
    for (const { pid, parent, group } of others) {
      if (found.has(parent) || found.has(group)) found.add(pid);
    }
  }
  return others.filter(({ pid }) => found.has(pid));
}

/** Sends a signal. A process that has ended meanwhile is no failure. */
export async function signalProcesses(
  pids: readonly number[],
  signal: "TERM" | "KILL" | "CONT",
): Promise<void> {
  // procps's kill reads a process group such as -12345 as -1, which is every process.
  if (!pids.every((pid) => pid > 0)) throw new Error(`not all of ${pids} are ids of processes`);
  await run("kill", [`-${signal}`, ...pids.map(String)]);
}

/** Signals a child of this process. One that has ended meanwhile is no failure. */
export function signalChild(child: Deno.ChildProcess, signal: Deno.Signal): void {
  try {
    child.kill(signal);
  } catch (thrown) {
    // Deno refuses a child that has ended, even before the child's `status` has told of it.
    if (!(thrown instanceof TypeError)) throw thrown;
  }
}

/** Whether a process is frozen, as Ctrl-Z leaves it. */
export async function isSuspended(pid: number): Promise<boolean> {
  const state = await run("ps", ["-o", "stat=", "-p", String(pid)]).catch(() => "");
  return state.trim().startsWith("T");
}

async function run(program: "ps" | "kill", args: string[]): Promise<string> {
  try {
    const { ok, stdout, stderr } = await runProgram(program, args);
    if (!ok && program === "ps") throw new Error(stderr.split("\n")[0]);
    return stdout;
  } catch (thrown) {
    throw new LmctlError("not_installed", `Cannot end a process: ${reasonOf(thrown)}`, {
      hint: "lmctl needs `ps` and `kill` on PATH; on Linux they are in the procps package",
    });
  }
}
