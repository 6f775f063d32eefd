import { basename } from "node:path";
import { noteUse, openingNotices } from "../../../members/access/mod.ts";
import { git, refuseCheckedOut } from "../../../base/git/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Runners } from "../../../gate/runner/mod.ts";
import { liveTaskRun } from "../../../talk/member/mod.ts";
import type { AskedChecks } from "../../../base/policy/mod.ts";
import type { Caller, Watcher } from "../../../programs/runtime/mod.ts";
import {
  ACTIVE_STATES,
  addTaskRun,
  type BranchKey,
  forgetPasses,
  markRunWhole,
  saveQueuePlaces,
  type Store,
  taskById,
  type TaskRow,
  taskRunOf,
  tasksOfTeam,
  type TaskTexts,
  updateTask,
  updateTaskCost,
} from "../../../base/store/mod.ts";
import { loadTeam, type Team, type TeamMember } from "../../../members/teamfile/mod.ts";
import { askedChecks } from "../../../work/mod.ts";
import { checkoutOf, defaultLandingBranch } from "../../../members/worktree/mod.ts";
import { type Kept, keptFor, ownRun, type RunOwnership } from "../../run/mod.ts";
import type { Base } from "../branch/base.ts";
import { budgetsOfRun, flagsToKeep, keepInto, type KeptOptions } from "./kept_flags.ts";
import { LandingBranch } from "./landing_branch.ts";
import type { PublishedTask } from "../publish/published_task.ts";
import { RunGate } from "./run_gate.ts";
import { CUT_OFF, type TaskView, taskView } from "../task_view.ts";

export interface TaskRunOptions extends KeptOptions {
  /** The teamfile, as it was typed. */
  team?: string;
  /** The only tasks to run, with those that they need. */
  ids?: readonly string[];
  /** The branch or commit to build on, in place of the one that is remembered. */
  base?: string;
  /** No task starts after this moment. */
  until?: number;
  /** Whether to wait for new tasks when there are none left. */
  follow?: boolean;
  /** Whether to open a pull request for each task that lands, and to answer CI and reviewers. */
  publish?: boolean;
  listener?: TaskRunListener;
}

/** What has been worked out from a run's options before it begins. */
export interface RunPlan {
  team: string;
  runners: Runners;
  kept: Kept;
  /** The tasks that it was given, and the ids of those and of all that they need. */
  chosen?: { names: string[]; ids: ReadonlySet<number> };
  escalateTo?: TeamMember;
  /** Brings a landing branch up to date, before anything lands on it. */
  openBranch(run: TaskRun, branch: BranchKey): Promise<Base>;
}

/** Hears what a run does. */
export interface TaskRunListener {
  /** The run takes these flags over from the last one. */
  kept?(flags: string[]): void;
  /** A command is being tried on the starting commit. */
  trying?(command: string): void;
  /** All is in order, and the first tasks are about to start. */
  started?(run: { team: string; branches: string[]; bases: Base[]; queued: number }): void;
  /** A task's state has changed. */
  changed?(task: TaskView): void;
  /** The tasks' places in their queues have changed. They count from 1, and go by the tasks' ids. */
  queued?(places: ReadonlyMap<string, number>): void;
  /** A task's check has started on a runner, or has ended. */
  placed?(taskId: string, runner: string | null): void;
  /** A task's branch or pull request has gone out, or is held up. */
  published?(task: PublishedTask): void;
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
  readonly escalateTo?: TeamMember;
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
  readonly #plan: RunPlan;
  readonly #ownership: RunOwnership;
  /** The `--into` that was kept before this run. One that is refused doesn't replace it. */
  readonly #intoBefore?: string | null;
  readonly #chosen?: ReadonlySet<number>;

  constructor(caller: Caller, options: TaskRunOptions, plan: RunPlan) {
    const { store } = caller.runtime;
    const { team, runners, kept, chosen } = plan;
    this.team = team;
    this.#plan = plan;
    this.escalateTo = plan.escalateTo;
    this.#chosen = chosen?.ids;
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
    this.#intoBefore = keptFor(store, team).flags.into;
    this.checks = askedChecks(caller, team, options);
    [this.budgets, this.#ownership] = store.transaction(() => {
      refuseSecondRun(store, team);
      if (!isResumption(store, team)) forgetPasses(store, team);
      const budgets = budgetsOfRun(caller, options, kept);
      // The next run may be started in another folder, so a reviewer's address is kept whole.
      const flags = flagsToKeep({
        ...options,
        review: this.checks.reviewers?.[0] ?? options.review,
      });
      addTaskRun(store, team, { budgetId: budgets.at(-1), flags, ids: chosen?.names ?? [] });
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

  /** Whether a task is among those that this run is for. */
  covers({ id }: TaskRow): boolean {
    return this.#chosen?.has(id) ?? true;
  }

  /** The branches that it has opened so far. */
  branches(): Promise<LandingBranch[]> {
    return Promise.all(this.#branches.values());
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
    const { store, team, fault, caller: { signal } } = this;
    if (!fault && !signal.aborted) store.attempt(() => markRunWhole(store, team));
    this.#ownership.release(fault);
  }

  async #openBranch(checkout: string): Promise<LandingBranch> {
    const { store, team, options: { into }, gate } = this;
    const name = into ?? await defaultLandingBranch(store, { checkout, team });
    await refuseUnfitBranch(checkout, name).catch((thrown) => {
      if (into !== undefined) keepInto(store, team, this.#intoBefore);
      throw thrown;
    });
    const base = await this.#plan.openBranch(this, { team, checkout, name });
    const ordered = (names: string[]): void => this.#showQueue(checkout, names);
    return new LandingBranch({ checkout, name, base }, gate.slots, ordered);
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

async function refuseUnfitBranch(checkout: string, name: string): Promise<void> {
  const valid = await git(checkout, ["check-ref-format", "--branch", name]);
  if (valid.stdout !== `${name}\n`) {
    throw new LmctlError("usage", `${JSON.stringify(name)} can't be the name of a branch`);
  }
  await refuseCheckedOut(checkout, name);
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
