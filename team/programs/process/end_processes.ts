import { LmctlError } from "../../error.ts";
import { type ListedProcess, listProcesses, signalProcesses } from "../../base/platform/mod.ts";
import type { TurnRow } from "../../base/store/mod.ts";
import { sleep } from "../../time.ts";

/** The variable that marks every process of a turn, even one that left its process group. */
export const MARK_VARIABLE = "LMCTL_TURN_MARK";

/** How to know a turn's processes: by its mark, or by the provider's pid and start time. */
export interface ProcessIdentity {
  mark: string;
  pid?: number;
  startedAt?: number;
}

const TERM_GRACE_MS = 2000;
const GIVE_UP_MS = 15_000;
/** `ps` gives ages in whole seconds. */
const START_SLACK_MS = 3000;

/** The mark of a turn's processes. It is no secret, unlike the turn's token. */
export function turnMark(owner: string, turnId: number): string {
  return `${owner}.${turnId}`;
}

/** How to find the processes of a turn that another lmctl ran. */
export function processesOfTurn(
  { owner, id, providerMark, providerPid, providerStartedAt }: TurnRow,
): ProcessIdentity {
  return {
    mark: providerMark ?? turnMark(owner, id),
    pid: providerPid ?? undefined,
    startedAt: providerStartedAt ?? undefined,
  };
}

/** Ends every process of a turn, politely at first, and returns once they are gone. */
export async function endProcesses(identity: ProcessIdentity): Promise<void> {
  const began = Date.now();
  const asked = new Set<number>();
  for (let pause = 10;; pause = Math.min(pause * 2, 200)) {
    const pids = ofTurn(await listProcesses(`${MARK_VARIABLE}=${identity.mark}`), identity, asked);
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
    if (targets.length > 0) await signalProcesses(targets, force ? "KILL" : "TERM");
    await sleep(pause);
  }
}

/** The processes that are surely the turn's, with their descendants and their process groups. */
function ofTurn(
  processes: ListedProcess[],
  identity: ProcessIdentity,
  known: Set<number>,
): number[] {
  const isProvider = (process: ListedProcess): boolean =>
    process.pid === identity.pid &&
    Math.abs(process.startedAt - (identity.startedAt ?? 0)) < START_SLACK_MS;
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
