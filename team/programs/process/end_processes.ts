import { LmctlError } from "../../error.ts";
import { undoKilledMerge } from "../../base/git/mod.ts";
import {
  hasLeftNothing,
  hasMarkOf,
  type Leftovers,
  type ListedProcess,
  listProcesses,
  type ProcessMark,
  signalProcesses,
  withOffspring,
} from "../../base/platform/mod.ts";
import type { TurnRow } from "../../base/store/mod.ts";
import { clearPlaces } from "../sandbox/mod.ts";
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
/** SIGTERM can leave a checkout half written, or catch git as it makes a lock file. */
const GIT_GRACE_MS = 2000;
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
export async function endProcesses(
  identity: ProcessIdentity,
  { hasExited = false }: { hasExited?: boolean } = {},
): Promise<void> {
  const variable = `${MARK_VARIABLE}=${identity.mark}`;
  if (hasExited && identity.pid && await hasLeftNothing(identity.pid, variable)) return;
  await endAll(variable, [identity], 0);
}

/** Ends all that a dead lmctl had started, removes its placeholders, and undoes half a merge. */
export async function cleanUpAfter(leftovers: Leftovers): Promise<void> {
  const { children, places, merges } = leftovers;
  await endAll((variables) => hasMarkOf(leftovers, variables), children, GIT_GRACE_MS);
  clearPlaces(places);
  for (const note of merges) await undoKilledMerge(note);
}

/** A git, with what it has started, first gets `gitGraceMs` to finish by itself. */
async function endAll(
  mark: ProcessMark,
  started: readonly Omit<ProcessIdentity, "mark">[],
  gitGraceMs: number,
): Promise<void> {
  const began = Date.now();
  const seen = new Set<number>();
  const askedAt = new Map<number, number>();
  const isOurs = ({ marked, pid, started: { from, to } }: ListedProcess): boolean =>
    marked || seen.has(pid) ||
    started.some(({ pid: its, startedAt = 0 }) =>
      its === pid && startedAt > from - START_SLACK_MS && startedAt < to + START_SLACK_MS
    );
  let hasForcedAll = false;
  for (let pause = 10;; pause = Math.min(pause * 2, 200)) {
    const found = withOffspring(await listProcesses(mark), isOurs);
    if (found.length === 0) return;
    const [now, pids] = [Date.now(), found.map(({ pid }) => pid)];
    // A slow `ps` may use up the time before any signal is sent.
    if (hasForcedAll && now - began > GIVE_UP_MS) {
      throw new LmctlError("provider_error", `Cannot end the processes ${pids.join(", ")}`, {
        hint: "end them yourself, then try again",
      });
    }
    const spared = now - began < gitGraceMs ? withOffspring(found, ({ isGit }) => isGit) : [];
    const toAsk = found.filter((it) => !askedAt.has(it.pid) && !spared.includes(it));
    // What an ended process goes on starting gets no time of its own.
    const toForce = found.filter(({ pid }) =>
      now - (askedAt.get(pid) ?? now) > TERM_GRACE_MS ||
      now - began > gitGraceMs + 2 * TERM_GRACE_MS
    );
    for (const pid of pids) seen.add(pid);
    for (const { pid } of toAsk) askedAt.set(pid, now);
    await signalAll(toAsk, "TERM");
    // A suspended process acts on SIGTERM only once it goes on.
    await signalAll(found.filter(({ isSuspended }) => isSuspended), "CONT");
    await signalAll(toForce, "KILL");
    hasForcedAll ||= toForce.length === found.length;
    await sleep(pause);
  }
}

async function signalAll(
  targets: ListedProcess[],
  signal: "TERM" | "KILL" | "CONT",
): Promise<void> {
  if (targets.length > 0) await signalProcesses(targets.map(({ pid }) => pid), signal);
}
