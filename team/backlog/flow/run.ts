import { join } from "node:path";
import { LmctlError } from "../../error.ts";
import type { Inbox } from "../../talk/inbox/mod.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { replaceFile, shortPath } from "../../base/platform/mod.ts";
import { type Caller, type Watcher } from "../../programs/runtime/mod.ts";
import {
  addBudget,
  budgetRows,
  flowRunIn,
  saveFlowJson,
  saveStep,
  stepReply,
  type StepRow,
  stepRow,
  type Store,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { makeFolder, MARK_FILE } from "./folder.ts";
import type { Plan } from "./plan.ts";
import type { FlowSettings } from "./settings.ts";
import { newStep, ownRun, type RunOwnership, type StepView, viewOf } from "../run/mod.ts";

/** Hears what a run does. */
export interface FlowListener {
  attached(inbox: Inbox, fresh: boolean): void;
  planned(plan: Plan): void;
  /** A step's state has changed. */
  stepped(step: StepView): void;
  warned(text: string): void;
  /** Hears of the turns of a step. */
  watch(stepId: string): Watcher;
}

/** The right to run the flow in one folder. It ends with this object, or with the process. */
export class FlowRun {
  readonly caller: Caller;
  readonly store: Store;
  readonly id: number;
  readonly folder: string;
  readonly task: string;
  readonly settings: FlowSettings;
  listener?: FlowListener;
  /** Whether some finished work couldn't be saved. */
  troubled = false;
  /** What ended the run outside any step. It is recorded, since nobody may be watching. */
  failure?: LmctlError;
  readonly #ownership: RunOwnership;

  /** Takes a run that is in the store. Call it in a transaction. */
  constructor(caller: Caller, folder: string, settings: FlowSettings) {
    const { store } = caller.runtime;
    refuseIfRunning(caller, folder);
    const row = flowRunIn(store, folder);
    if (!row) throw new LmctlError("invalid", `There is no flow in ${folder}`);
    this.store = store;
    this.id = row.id;
    this.folder = folder;
    this.task = row.task;
    this.settings = settings;
    const { budgetId, maxUsd, maxTurns } = settings;
    if ((maxUsd ?? maxTurns) !== undefined && budgetRows(store, [budgetId ?? 0]).length === 0) {
      settings.budgetId = addBudget(store, settings);
    }
    this.saveSettings();
    replaceFile(join(makeFolder(folder), MARK_FILE), `${row.id} ${row.startedAt}\n`);
    this.#ownership = ownRun(caller, { flow: row.id });
    this.caller = this.#ownership.caller;
  }

  get budgets(): number[] {
    const { budgetId } = this.settings;
    return [...this.caller.turn?.budgets ?? [], ...budgetId === undefined ? [] : [budgetId]];
  }

  saveSettings(): void {
    saveFlowJson(this.store, this.id, { settings: JSON.stringify(this.settings) });
  }

  step(id: string): StepRow {
    return stepRow(this.store, [this.id, id]) ?? newStep(id);
  }

  reply(id: string): string | undefined {
    return stepReply(this.store, [this.id, id]);
  }

  update(id: string, change: Partial<StepRow> & { reply?: string }): void {
    saveStep(this.store, this.id, { ...this.step(id), ...change });
  }

  /** Changes a step, and tells the listener. */
  announce(id: string, change: Partial<StepRow> = {}): void {
    this.update(id, change);
    this.listener?.stepped(viewOf(this.store, this.step(id), true));
  }

  [Symbol.dispose](): void {
    this.#ownership.release(this.failure);
  }
}

export function refuseIfRunning(caller: Caller, folder: string): void {
  const row = flowRunIn(caller.runtime.store, folder);
  if (!row || !isAlive(row.owner)) return;
  const shown = shortPath(folder, caller.cwd);
  throw new LmctlError("busy", `The flow in ${shown} is busy: pid ${row.pid} is running it`, {
    hint: `${command("flow", "--resume", shown, "--dry-run")} shows how far it is`,
  });
}
