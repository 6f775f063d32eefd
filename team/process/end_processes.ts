import { LmctlError, reasonOf } from "../error.ts";
import { runProgram } from "../platform/mod.ts";
import type { TurnRow } from "../store/mod.ts";
import { sleep } from "../time.ts";

/** The variable that marks every process of a turn, even one that left its process group. */
export const MARK_VARIABLE = "LMCTL_TURN_MARK";

/** How to know a turn's processes: by its mark, or by the provider's pid and start time. */
export interface ProcessMark {
  mark: string;
  pid?: number;
  startedAt?: number;
}

interface Process {
  pid: number;
  parent: number;
  group: number;
  startedAt: number;
  marked: boolean;
}

const TERM_GRACE_MS = 2000;
const GIVE_UP_MS = 15_000;
/** `ps` gives ages in whole seconds. */
const START_SLACK_MS = 3000;

/** The mark of a turn's processes. It is no secret, unlike the turn's token. */
export function turnMark(owner: string, turnId: number): string {
  return `${owner}.${turnId}`;
}

/** The trail of a turn that another process ran. */
export function processMarkOf({ owner, id, providerPid, providerStartedAt }: TurnRow): ProcessMark {
  return {
    mark: turnMark(owner, id),
    pid: providerPid ?? undefined,
    startedAt: providerStartedAt ?? undefined,
  };
}

/** Ends every process of a turn, politely at first, and returns once they are gone. */
export async function endProcesses(trail: ProcessMark): Promise<void> {
  const began = Date.now();
  const asked = new Set<number>();
  for (let pause = 10;; pause = Math.min(pause * 2, 200)) {
    const pids = ofTurn(await listProcesses(trail.mark), trail, asked);
    if (pids.length === 0) return;
    const waited = Date.now() - began;
    if (waited > GIVE_UP_MS) {
      throw new LmctlError("provider_error", `Cannot end the processes ${pids.join(", ")}`, {
        hint: "end them yourself, then try again",
      });
    }
    const force = waited > TERM_GRACE_MS;
    const targets = force ? pids : pids.filter((pid) => !asked.has(pid));
    for (const pid of targets) asked.add(pid);
    if (targets.length > 0) await run("kill", [force ? "-KILL" : "-TERM", ...targets.map(String)]);
    await sleep(pause);
  }
}

/** Those that are surely the turn's, with their descendants and the groups that they lead. */
function ofTurn(processes: Process[], trail: ProcessMark, known: Set<number>): number[] {
  const isProvider = (process: Process): boolean =>
    process.pid === trail.pid &&
    Math.abs(process.startedAt - (trail.startedAt ?? 0)) < START_SLACK_MS;
  const found = new Set(
    processes.filter((process) => process.marked || known.has(process.pid) || isProvider(process))
      .map((process) => process.pid),
  );
  found.delete(Deno.pid);
  for (let before = 0; before !== found.size;) {
    before = found.size;
    for (const { pid, parent, group } of processes) {
      if (pid !== Deno.pid && (found.has(parent) || found.has(group))) found.add(pid);
    }
  }
  return [...found];
}

async function listProcesses(mark: string): Promise<Process[]> {
  // With `e`, ps prints each environment after the command. Only the mark is taken from it.
  const columns = ["pid", "ppid", "pgid", "stat", "etime", "command"];
  const listing = await run("ps", ["axeww", ...columns.flatMap((name) => ["-o", `${name}=`])]);
  const now = Date.now();
  return listing.split("\n").flatMap((row) => {
    const [, pid, parent, group, state, age] = row.match(/^ *(\d+) +(\d+) +(\d+) (.)\S* +(\S+)/) ??
      [];
    if (!pid || state === "Z") return [];
    const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
    return [{
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      startedAt: now - (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000,
      marked: `${row} `.includes(` ${MARK_VARIABLE}=${mark} `),
    }];
  });
}

async function run(program: "ps" | "kill", args: string[]): Promise<string> {
  try {
    const { ok, stdout, stderr } = await runProgram(program, args);
    // kill fails when one of its targets has just ended, which is no failure here.
    if (!ok && program === "ps") throw new Error(stderr.split("\n")[0]);
    return stdout;
  } catch (thrown) {
    throw new LmctlError("not_installed", `Cannot end a provider: ${reasonOf(thrown)}`, {
      hint: "lmctl needs `ps` and `kill` on PATH; on Linux they are in the procps package",
    });
  }
}
