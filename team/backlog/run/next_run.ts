/** What a team's next `task run` takes over from the last one, and the command that starts it. */
import { isAlive } from "../../base/locks/mod.ts";
import {
  ACTIVE_STATES,
  type BudgetRow,
  budgetRows,
  flagsOfRun,
  hasTasks,
  type RunFlags,
  type Store,
  type TaskRow,
  taskRunOf,
  type TaskRunRow,
  tasksOfTeam,
} from "../../base/store/mod.ts";
import { findTeamfile, teamFlag } from "../../members/teamfile/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { budgetError } from "../../turn/budget/mod.ts";
import { commandLine, dollars, shellWord } from "../../words.ts";

const UNFINISHED = ["queued", ...ACTIVE_STATES] as const;

/** What a bare `task run` would run with. */
export interface Kept {
  flags: RunFlags;
  /** The budget of a run that was cut off, which the next one goes on with. */
  budget?: BudgetRow;
}

/** A team's next run, as it is offered to a person. */
export interface NextRun {
  /** It runs all the tasks that are queued. It is ready to paste, as `goOn` is. */
  command: string;
  /** The flags in it that the run wouldn't keep by itself, word by word. */
  again: string[];
  /** It goes on with the last run, and so names the tasks that are left if that named any. */
  goOn: string;
  /** Each flag that either keeps, such as `--budget 20 ($7.50 left)`. */
  kept: string[];
  /** Whether a run is going that takes up any task that is queued, so that neither is needed. */
  isRunning: boolean;
}

export function keptFor(store: Store, team: string): Kept {
  const run = taskRunOf(store, team);
  if (!run) return { flags: {} };
  const { "allow-failing": _allowed, ...lasting } = flagsOfRun(run);
  if (!run.cutOff || !hasLeftTasks(store, run)) return { flags: lasting };
  const ids = run.budgetId === null ? [] : [run.budgetId];
  // A run that ended at its own cap has used its budget up, and the next has a whole one.
  const isUsedUp = run.errorKind === "budget_exceeded" && budgetError(store, ids) !== undefined;
  return { flags: flagsOfRun(run), budget: isUsedUp ? undefined : budgetRows(store, ids)[0] };
}

export function describeKept({ flags, budget }: Kept): string[] {
  const { maxUsd, spentUsd = 0, maxTurns, turns = 0 } = budget ?? {};
  const left: Record<string, string | false> = {
    "budget": spentUsd > 0 && dollars(Math.max(0, (maxUsd ?? 0) - spentUsd)),
    "max-turns": turns > 0 && String(Math.max(0, (maxTurns ?? 0) - turns)),
  };
  return Object.entries(flags).map(([name, value]) =>
    [`--${name}`, value !== null && shellWord(value), left[name] && `(${left[name]} left)`]
      .filter(Boolean).join(" ")
  );
}

/** The commands are for typing in the caller's folder, or with `anywhere` in any. */
export function nextRun(caller: Caller, teamfile?: string, { anywhere = false } = {}): NextRun {
  const { store } = caller.runtime;
  // A run may have outlasted its teamfile.
  const team = taskRunOf(store, teamfile ?? "")?.team ?? findTeamfile(caller, teamfile);
  return nextRunOf(store, team, { cwd: anywhere ? undefined : caller.cwd });
}

export function nextRunOf(store: Store, team: string, place: { cwd?: string }): NextRun {
  const run = taskRunOf(store, team);
  const kept = keptFor(store, team);
  const named: string[] = JSON.parse(run?.idsJson ?? "[]");
  const again = run ? flagsToGiveAgain(store, run, kept) : [];
  const words = [...again, ...teamFlag(team, place)];
  const left = run && named.length > 0 ? tasksLeftBy(store, run).map(({ name }) => name) : [];
  return {
    command: commandLine("task", "run", ...words),
    again,
    goOn: commandLine("task", "run", ...named.filter((name) => left.includes(name)), ...words),
    kept: describeKept(kept),
    isRunning: isAlive(run?.owner ?? null) && named.length === 0,
  };
}

/** The flags without which the next run would stop at once, though it wouldn't keep them. */
function flagsToGiveAgain(store: Store, run: TaskRunRow, { flags, budget }: Kept): string[] {
  const mayStillFail = "allow-failing" in flagsOfRun(run) && !("allow-failing" in flags) &&
    hasLeftTasks(store, run);
  const caps = budget && budgetError(store, [budget.id]) ? ["budget", "max-turns"] : [];
  return [
    ...mayStillFail ? ["--allow-failing"] : [],
    ...caps.flatMap((name) => flags[name] ? [`--${name}`, flags[name]] : []),
  ];
}

/** The unfinished tasks, but for those that were added after the run had ended. */
function tasksLeftBy(store: Store, { team, endedAt }: TaskRunRow): TaskRow[] {
  return tasksOfTeam(store, team, UNFINISHED)
    .filter(({ createdAt }) => createdAt <= (endedAt ?? Infinity));
}

function hasLeftTasks(store: Store, { team, endedAt }: TaskRunRow): boolean {
  return hasTasks(store, team, { states: UNFINISHED, addedBy: endedAt ?? Number.MAX_SAFE_INTEGER });
}
