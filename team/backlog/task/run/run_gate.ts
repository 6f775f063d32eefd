/** The gate as one run uses it: with its runners, its check slots and its record of checks. */
import { parseExposeItem } from "../../../../grammar/expose.ts";
import { gitOutput } from "../../../base/git/mod.ts";
import {
  addCheck,
  forgetPasses,
  rememberedPass,
  type Store,
  updateTask,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import {
  type Candidate,
  type CheckRecords,
  CheckSlots,
  type Demands,
  type GateContext,
  judge,
  passKey,
  type Refusal,
  runCheck,
  type SlotWish,
  type Verdict,
} from "../../../gate/mod.ts";
import type { Runner, Runners } from "../../../gate/runner/mod.ts";
import type { Tip } from "../../queue/mod.ts";

export interface GateRequest
  extends Pick<GateContext, "signal" | "checking" | "doubted" | "wasWarnedOf"> {
  /** Whose work it is. The branch's own tip is nobody's. */
  of?: { taskId: number; round: number };
  /** That of a commit in the queue. */
  rank?: SlotWish["rank"];
}

export interface RunGateOptions {
  store: Store;
  team: string;
  runners: Runners;
  /** How many checks may run at once if they share nothing, and what the person asked for. */
  slots: { usual: number; asked?: number };
  /** Hears where a task's check runs, or that it has ended. */
  placed?(taskId: number, runner: string | null): void;
}

interface Branch {
  checkout: string;
  name: string;
  tip(): Promise<Tip>;
}

/** A check of the branch itself. The pass of any check that began since `since` makes it needless. */
interface TipCheck {
  since: number;
  stop: AbortController;
  refusal: Promise<Refusal | undefined>;
}

/** How far back a command's last pass on the branch is looked for. */
const MOST_COMMITS = 200;

export class RunGate implements AsyncDisposable {
  readonly slots: CheckSlots;
  readonly #options: RunGateOptions;
  /** The keys of the checks that have failed for certain. */
  readonly #failed = new Set<string>();
  /** When the latest passing run of each check began, by `nameOf`. */
  readonly #passedFrom = new Map<string, number>();
  readonly #tipChecks = new Map<string, TipCheck>();
  /** Why a command no longer passes on the tip. The run is stopping then, so nobody more is paid. */
  #broken?: LmctlError;
  /** For each task, the check whose runner is on show. */
  readonly #shownBy = new Map<number, unknown>();
  #isShared = false;

  constructor(options: RunGateOptions) {
    this.#options = options;
    this.slots = new CheckSlots(options.slots.asked ?? options.slots.usual);
  }

  /** Whether a check may run on this machine. */
  get isLocal(): boolean {
    return this.#options.runners.hasLocal;
  }

  /** Takes note of a line's `expose=`. Checks that share something run one at a time by default. */
  expect({ expose = [] }: Demands): void {
    this.#isShared ||= expose.map(parseExposeItem).some((item) =>
      item.kind === "path" ? item.writable : item.kind !== "variable"
    );
    if (this.#isShared) this.slots.limit = this.#options.slots.asked ?? 1;
  }

  runnerFor(checkout: string, demands: Demands): Runner {
    return this.#options.runners.at({ ...demands, checkout });
  }

  async judge(candidate: Candidate, demands: Demands, request: GateRequest): Promise<Verdict> {
    using context = this.#contextFor(candidate.checkout, demands, request);
    return await judge(candidate, demands, context);
  }

  /** Gives the fault if a command that failed for some work has passed on the tip, and no longer does. */
  async faultBehind(
    { failedCheck }: Refusal,
    { branch, demands, signal }: { branch: Branch; demands: Demands; signal: AbortSignal },
  ): Promise<LmctlError | undefined> {
    if (!failedCheck) return undefined;
    const { store, team } = this.#options;
    const { command, endedAt, isKnown } = failedCheck;
    const name = nameOf(branch.checkout, command, demands);
    if (this.#broken || isKnown || (this.#passedFrom.get(name) ?? -1) >= endedAt) {
      return this.#broken;
    }

    let tipCheck = this.#tipChecks.get(name);
    if (!tipCheck || tipCheck.since < endedAt) {
      const stop = new AbortController();
      const job = { command, demands, signal: AbortSignal.any([signal, stop.signal]) };
      const refusal = this.#checkAgain(branch, job).catch((thrown) => {
        if (!stop.signal.aborted) throw thrown;
        return undefined;
      });
      this.#tipChecks.set(name, tipCheck = { since: endedAt, stop, refusal });
    }
    const refusal = await tipCheck.refusal;
    if (!refusal) return this.#broken;
    // The next run must try its start in earnest.
    forgetPasses(store, team);
    const what = `${branch.name} had passed, but now ${summaryOfCommit(refusal)}`;
    return this.#broken = new LmctlError(
      "check_failed",
      `${what}\n${refusal.evidence ?? ""}`.trim(),
      {
        hint:
          "no task is to blame, so they stay queued; mend what the check depends on, and run again",
        details: { failsOnTip: true },
      },
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#options.runners[Symbol.asyncDispose]();
  }

  /**
   * Other lines may have landed since the command last passed on the branch. Then it must fail on that
   * commit too, since otherwise it is their work that has broken it.
   */
  async #checkAgain(
    branch: Branch,
    { command, demands, signal }: { command: string; demands: Demands; signal: AbortSignal },
  ): Promise<Refusal | undefined> {
    const { store, team } = this.#options;
    const { checkout } = branch;
    const history = await historyOf(checkout, await branch.tip());
    const passed = history.find(({ tree }) =>
      rememberedPass(store, team, passKey(tree, command, demands))
    );
    if (!passed) return undefined;
    using context = this.#contextFor(checkout, demands, { signal, rank: () => -0.5 });
    const afresh = { ...context, records: { ...context.records, passOf: () => undefined } };
    const refusalOn = async (tip: Tip): Promise<Refusal | undefined> =>
      (await runCheck(tip, { ...demands, commands: [command] }, afresh)).refusal;
    const refusal = await refusalOn(passed);
    return refusal && passed !== history[0] ? await refusalOn(history[0]) : refusal;
  }

  /** It takes a slot when it first needs one, and keeps that until it is disposed of. */
  #contextFor(
    checkout: string,
    demands: Demands,
    { of, rank, ...request }: GateRequest,
  ): GateContext & { records: CheckRecords } & Disposable {
    const { store, team, placed } = this.#options;
    const { signal } = request;
    let slot: Disposable | undefined;
    let isAlone = false;
    const show = (runner: string | null, liveLog: string | null): void => {
      // A check that was ended may outlast the start of its task's next one.
      if (!of || (runner === null && this.#shownBy.get(of.taskId) !== show)) return;
      if (runner === null) this.#shownBy.delete(of.taskId);
      else this.#shownBy.set(of.taskId, show);
      store.attempt(() => updateTask(store, of.taskId, { runner, liveLog }));
      placed?.(of.taskId, runner);
    };
    const release = (): void => {
      show(null, null);
      slot?.[Symbol.dispose]();
    };
    return {
      ...request,
      runner: this.runnerFor(checkout, demands),
      started: ({ where, log }) => show(where, log),
      takeSlot: async () => void (slot ??= await this.slots.take({ signal, rank })),
      beforeRepeat: async () => {
        // With no sandbox, checks share the machine's ports and files.
        if (isAlone || (!this.#isShared && this.#options.runners.isConfined)) return;
        const next = this.slots.take({ signal, rank, alone: isAlone = true });
        release();
        slot = await next;
      },
      records: {
        passOf: (key) => rememberedPass(store, team, key),
        hasFailed: (key) => this.#failed.has(key),
        add: ({ key, isLast, ...run }) => {
          const isPass = isLast && run.exitCode === 0;
          addCheck(store, { ...run, ...of, team, passKey: isPass ? key : undefined });
          if (!isPass) return void (isLast && this.#failed.add(key));
          const name = nameOf(checkout, run.command, demands);
          this.#passedFrom.set(name, Math.max(this.#passedFrom.get(name) ?? 0, run.began));
          const tipCheck = this.#tipChecks.get(name);
          if (tipCheck && tipCheck.since <= run.began) tipCheck.stop.abort();
        },
      },
      [Symbol.dispose]: release,
    };
  }
}

/** A commit as it stands, for the gate to check with no work on top. */
export function commitAlone(checkout: string, { commit, tree }: Tip): Candidate {
  return { checkout, base: commit, commit, tree, message: "" };
}

/** Why such a commit is refused, as in "failed the check". The check is nobody's own there. */
export function summaryOfCommit({ summary }: Refusal): string {
  return summary.replace(" its ", " the ");
}

/** One command can be two checks, as `npm test` is in two folders. */
function nameOf(checkout: string, command: string, demands: Demands): string {
  return passKey(checkout, command, demands);
}

/** A tip, and the commits before it. */
async function historyOf(checkout: string, { commit }: Tip): Promise<Tip[]> {
  const list = ["rev-list", "--first-parent", `--max-count=${MOST_COMMITS}`, "--format=%H %T"];
  const lines = await gitOutput(checkout, [...list, commit, "--"]);
  return [...lines.matchAll(/^([\da-f]+) (\w+)$/gm)].map(([, commit, tree]) => ({ commit, tree }));
}
