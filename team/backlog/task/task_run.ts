import { basename } from "node:path";
import { noteUse, openingNotices } from "../../members/access/mod.ts";
import { budgetsFor, type Caps } from "../../turn/budget/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Runners } from "../../gate/runner/mod.ts";
import { liveTaskRun } from "../../talk/member/mod.ts";
import type { AskedChecks } from "../../base/policy/mod.ts";
import {
  type Caller,
  isOperator,
  type TimeLimits,
  type Watcher,
} from "../../programs/runtime/mod.ts";
import {
  ACTIVE_STATES,
  addTaskRun,
  forgetPasses,
  saveQueuePlaces,
  Store,
  taskById,
  type TaskRow,
  taskRunOf,
  tasksOfTeam,
  type TaskTexts,
  updateTask,
  updateTaskCost,
} from "../../base/store/mod.ts";
import { findTeamfile, loadTeam, type Team } from "../../members/teamfile/mod.ts";
import { askedChecks, type CheckOptions } from "../../work/mod.ts";
import { checkoutOf, defaultLandingBranch, openLandingBranch } from "../../members/worktree/mod.ts";
import { ownRun, type RunOwnership } from "../run/mod.ts";
import { LandingBranch } from "./landing_branch.ts";
import { RunGate } from "./run_gate.ts";
import { CUT_OFF, type TaskView, taskView } from "./task_view.ts";

export interface TaskRunOptions extends CheckOptions, Caps, TimeLimits {
  /** The teamfile, as it was typed. */
  team?: string;
  parallel?: number;
  /** How many checks run at once. */
  checkSlots?: number;
  /** Where set-up, hooks and checks run. The default is the setting `runner`. */
  runners?: readonly string[];
  /** The branch to land on. */
  into?: string;
  /** No task starts after this moment. */
  until?: number;
  /** Whether to wait for new tasks when there are none left. */
  follow?: boolean;
  /** Whether to start though the check already fails. */
  allowFailing?: boolean;
  /** Whether to leave out the repository's hooks, as git's flag of that name does. */
  noVerify?: boolean;
  listener?: TaskRunListener;
}

/** Hears what a run does. */
export interface TaskRunListener {
  /** A command is being tried on the starting commit. */
  trying?(command: string): void;
  /** All is in order, and the first tasks are about to start. */
  started?(run: { team: string; branches: string[]; queued: number }): void;
  /** A task's state has changed. */
  changed?(task: TaskView): void;
  /** The tasks' places in their queues have changed. They count from 1, and go by the tasks' ids. */
  queued?(places: ReadonlyMap<string, number>): void;
  /** A task's check has started on a runner, or has ended. */
  placed?(taskId: string, runner: string | null): void;
  warned?(text: string): void;
  noticed?(text: string): void;
  /** Hears of the turns of a task. */
  watch?(taskId: string): Watcher;
}

export const DEFAULT_PARALLEL = 4;

/** What the tasks of one `task run` share. Only one exists for a team at a time. */
export class TaskRun {
  readonly caller: Caller;
  readonly store: Store;
  readonly team: string;
  readonly options: TaskRunOptions;
  readonly checks: AskedChecks;
  readonly budgets: readonly number[];
  readonly gate: RunGate;
  /** What keeps more tasks from starting, through no fault of theirs. */
  fault?: LmctlError;
  /** Until when each member's line is held up by a usage limit. */
  readonly limitedUntil: Map<number, number> = new Map();
  /** The lines for tasks that name none. They are fixed at the start, when their checks are tried. */
  readonly defaultLineIds: Set<number> = new Set();
  /** How many tasks have failed in a provider, their own or a reviewer's, since a round was judged. */
  providerFailures = 0;
  /** With `--ask`, the run stays open until then for the answers that tasks wait for. */
  answersExpectedUntil: number;
  readonly #checkouts = new Map<string, string>();
  readonly #branches = new Map<string, Promise<LandingBranch>>();
  /** The names of the tasks in the queue of each checkout. */
  readonly #queues = new Map<string, string[]>();
  readonly #ownership: RunOwnership;

  constructor(caller: Caller, options: TaskRunOptions, runners: Runners) {
    if (!isOperator(caller)) {
      throw new LmctlError("access_denied", "Only a person can start a task run", {
        hint: "add the tasks, and say so in your reply",
      });
    }
    const { store } = caller.runtime;
    const team = this.team = findTeamfile(caller, options.team);
    tellOfGrants(caller, loadTeam(store, team), options.listener);
    this.store = store;
    const { parallel = DEFAULT_PARALLEL, checkSlots, listener } = options;
    this.gate = new RunGate({
      ...{ store, team, runners },
      slots: { usual: runners.slots ?? parallel, asked: checkSlots },
      placed: (id, runner) => listener?.placed?.(taskById(store, id).name, runner),
    });
    this.answersExpectedUntil = Date.now() + (caller.askMs ?? 0);
    this.options = options;
    this.checks = askedChecks(caller, team, options);
    [this.budgets, this.#ownership] = store.transaction(() => {
      refuseSecondRun(store, team);
      if (!isResumption(store, team)) forgetPasses(store, team);
      const budgets = budgetsFor(caller, options);
      addTaskRun(store, team, { budgetId: budgets.at(-1), flags: flagsToRepeat(options) });
      for (const { id } of tasksOfTeam(store, team, ACTIVE_STATES)) {
        updateTask(store, id, CUT_OFF);
      }
      return [budgets, ownRun(caller, { team })];
    });
    this.caller = this.#ownership.caller;
  }

  /** The branch that a member's tasks land on. It is brought up to date once in a run. */
  async landingBranch(dir: string): Promise<LandingBranch> {
    const checkout = this.#checkouts.get(dir) ?? await checkoutOf(this.store, dir);
    this.#checkouts.set(dir, checkout);
    const branch = this.#branches.get(checkout) ?? this.#openBranch(checkout);
    this.#branches.set(checkout, branch);
    return branch;
  }

  async branchNames(): Promise<string[]> {
    return [...new Set((await Promise.all(this.#branches.values())).map(({ name }) => name))];
  }

  /** Changes a task, and tells the listener if its state is new. */
  update(id: number, change: Partial<TaskRow & TaskTexts>): void {
    const before = taskById(this.store, id).state;
    this.store.transaction(() => {
      updateTask(this.store, id, change);
      updateTaskCost(this.store, id);
    });
    if (change.state && change.state !== before) this.announce(id);
  }

  /** Puts back a task that waits for a person's answer or approval. */
  awaitAnswer(id: number): void {
    this.answersExpectedUntil = Date.now() + (this.caller.askMs ?? 0);
    this.update(id, { state: "queued" });
  }

  announce(id: number): void {
    this.options.listener?.changed?.(taskView(this.store, taskById(this.store, id), true));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.gate[Symbol.asyncDispose]();
    this.#ownership.release(this.fault);
  }

  async #openBranch(checkout: string): Promise<LandingBranch> {
    const { store, team, options: { into }, gate } = this;
    const name = into ?? await defaultLandingBranch(store, { checkout, team });
    await openLandingBranch(checkout, name);
    const ordered = (names: string[]): void => this.#showQueue(checkout, names);
    return new LandingBranch({ checkout, name }, gate.slots, ordered);
  }

  #showQueue(checkout: string, names: string[]): void {
    if (names.join() === (this.#queues.get(checkout) ?? []).join()) return;
    this.#queues.set(checkout, names);
    const places = new Map(
      this.#queues.values().flatMap((queue) => queue.map((name, at) => [name, at + 1] as const)),
    );
    this.store.attempt(() => saveQueuePlaces(this.store, this.team, places));
    this.options.listener?.queued?.(places);
  }
}

/** The next run must be given these again, or it would land elsewhere, check less or spend more. */
export function flagsToRepeat(options: TaskRunOptions): string[] {
  const { into, check, review, protect, rounds, maxUsd: budget, maxTurns } = options;
  const values = { into, check, review, protect, rounds, budget, "max-turns": maxTurns };
  const flags = Object.entries(values)
    .flatMap(([name, value]) => value === undefined ? [] : [`--${name}`, String(value)]);
  return options.noVerify ? [...flags, "--no-verify"] : flags;
}

/** Whether an earlier run left a task that it had begun. Its passes then still count. */
function isResumption(store: Store, team: string): boolean {
  return tasksOfTeam(store, team, ["queued", ...ACTIVE_STATES])
    .some(({ rounds, roundsBefore }) => rounds > roundsBefore);
}

function refuseSecondRun(store: Store, team: string): void {
  const run = liveTaskRun(store, team);
  if (!run) return;
  throw new LmctlError("busy", `${basename(team)} is busy: pid ${run.pid} is running its tasks`, {
    hint: "that run takes up new tasks too; `lmctl task list` shows how far it is",
  });
}

/** `task add` may have confirmed the grants, so the first run says again what they open. */
function tellOfGrants(caller: Caller, team: Team, listener?: TaskRunListener): void {
  const { store } = caller.runtime;
  const notices = new Set<string>();
  noteUse(caller, team, (notice) => notices.add(notice));
  const opened = taskRunOf(store, team.path) ? [] : openingNotices(store, team);
  for (const notice of notices.union(new Set(opened))) listener?.noticed?.(notice);
}
