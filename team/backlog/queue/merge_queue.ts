/** Carries out what the planner says: it merges, has the results judged, and moves the branch. */
import { asThisWork } from "../../base/git/mod.ts";
import type { Candidate, Verdict } from "../../gate/mod.ts";
import { type Entry, planQueue, type Trial } from "./plan_queue.ts";

/** A commit, and its tree. */
export interface Tip {
  commit: string;
  tree: string;
}

/** A candidate on top of a commit. With neither field, that commit has all its changes already. */
export interface Merge {
  merged?: Candidate;
  conflicts?: string[];
}

/** What candidates land on. */
interface Target {
  tip(): Promise<Tip>;
  merge(candidate: Candidate, below: Tip): Promise<Merge>;
  /** It fails unless the tip is still `from`. */
  move(from: string, to: Tip): Promise<void>;
}

export type Judgement = Pick<Verdict, "check" | "log" | "refusal">;

/** A candidate that is to land. */
export interface Entrant {
  candidate: Candidate;
  /** The files that it changes. */
  paths: readonly string[];
  signal: AbortSignal;
  /** Judges a merged commit. It is called again whenever what lies below has changed. */
  judge(merged: Candidate, trial: TrialContext): Promise<Judgement>;
  /** Called just before the branch moves, to record what a crash mustn't land a second time. */
  landing?(merged: Candidate, judgement: Judgement): void;
}

export interface TrialContext {
  /** It ends the check when that can no longer matter. */
  signal: AbortSignal;
  /** Its claim to a check slot as things stand, by `Plan.ranks`. */
  rank(): number;
  /** To be called when a check has failed once, and runs again. */
  doubted(): void;
}

/** How a candidate left the queue. `tip` is the commit that it was last put on. */
export interface Outcome extends Merge, Judgement {
  state: "landed" | "failed" | "conflict" | "empty";
  tip: string;
}

/** Some work's turn in the queue. It is kept while a conflict is resolved, and lost in any other end. */
export interface Place extends Disposable {
  /** It ends only when all the checks that it began have ended, the cancelled ones too. */
  submit(entrant: Entrant): Promise<Outcome>;
}

interface RunningTrial extends Trial, Merge {
  conflicts?: string[];
  stop: AbortController;
  judgement?: Judgement;
}

interface Submitted extends Entrant {
  outcome: PromiseWithResolvers<Outcome>;
  trials: Promise<void>[];
  /** Anyone may set a step off, but only a stop of its own work may end its slow gits. */
  asOwnWork: ReturnType<typeof asThisWork>;
}

interface Waiting extends Entry {
  name: string;
  trial?: RunningTrial;
  entrant?: Submitted;
}

export class MergeQueue {
  readonly #target: Target;
  readonly #slots: { readonly limit: number };
  readonly #ordered?: (names: string[]) => void;
  readonly #entries = new Set<Waiting>();
  /** It is read afresh when the queue has stood empty, since anything may have moved the branch. */
  #tip?: Tip;
  #trials = 0;
  #ranks: ReadonlyMap<Waiting, number> = new Map();
  /** What is being done with the branch. It is one thing at a time. */
  #atBranch?: Promise<void>;
  #landing?: Waiting;
  #holds = 0;

  /** `ordered` hears the names of those in the queue, head first, whenever they may have changed. */
  constructor(
    target: Target,
    slots: { readonly limit: number },
    ordered?: (names: string[]) => void,
  ) {
    this.#target = target;
    this.#slots = slots;
    this.#ordered = ordered;
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  join(name: string): Place {
    const entry: Waiting = { name, resolving: [] };
    return {
      submit: (entrant) => this.#submit(entry, entrant),
      [Symbol.dispose]: () => {
        if (!entry.entrant && this.#entries.has(entry)) this.#leave(entry);
        this.#advance();
      },
    };
  }

  /** Lands nothing until the hold is released, and then goes on from wherever the branch is. */
  async hold(): Promise<Disposable> {
    this.#holds++;
    await this.#atBranch;
    return {
      [Symbol.dispose]: () => {
        this.#holds--;
        this.#tip = undefined;
        this.#advance();
      },
    };
  }

  async #submit(entry: Waiting, given: Entrant): Promise<Outcome> {
    const { signal, paths } = given;
    signal.throwIfAborted();
    if (!this.#entries.values().some(({ entrant }) => entrant)) this.#tip = undefined;
    const outcome = Promise.withResolvers<Outcome>();
    const entrant: Submitted = { ...given, outcome, trials: [], asOwnWork: asThisWork() };
    this.#entries.add(Object.assign(entry, { entrant, paths }));
    // Once the branch is moving, only its result can tell whether the work has landed.
    const stop = (): void => void (this.#landing === entry || this.#fail(entry, signal.reason));
    signal.addEventListener("abort", stop);
    this.#advance();
    return await outcome.promise.finally(() => {
      signal.removeEventListener("abort", stop);
      return Promise.all(entrant.trials);
    });
  }

  #advance(): void {
    const tip = this.#tip;
    const entries = [...this.#entries];
    const isFree = !this.#atBranch && this.#holds === 0;
    if (!tip) {
      const first = entries.find(({ entrant }) => entrant);
      if (isFree && first) this.#useBranch(first, () => this.#readTip());
      return;
    }
    const plan = planQueue({ tip: tip.commit, entries, slots: this.#slots.limit });
    this.#ordered?.(plan.order.map(({ name }) => name));
    this.#ranks = plan.ranks;
    for (const entry of plan.cancel) this.#cancel(entry);
    if (plan.begin) {
      const { entry, entry: { entrant }, on } = plan.begin;
      const below = entries.find(({ trial }) => trial?.commit === on)?.trial?.merged ?? tip;
      entrant?.trials.push(entrant.asOwnWork(() => this.#try(entry, entrant, below)));
    }
    const { sendBack, land } = plan;
    if (isFree && sendBack.length > 0) this.#useBranch(sendBack[0], () => this.#sendBack(tip));
    else if (isFree && land) this.#useBranch(land, () => this.#land(land, tip));
  }

  /** If the branch can't even be read, nothing can land, unless a stop was what ended the reading. */
  #useBranch(user: Waiting, step: () => Promise<void>): void {
    const { entrant } = user;
    this.#atBranch = entrant?.asOwnWork(step).catch((thrown) => {
      this.#tip = undefined;
      const failed = entrant.signal.aborted ? [user] : this.#entries;
      for (const entry of failed) if (entry.entrant) this.#fail(entry, thrown);
    }).finally(() => {
      this.#atBranch = undefined;
      this.#advance();
    });
  }

  async #readTip(): Promise<void> {
    this.#tip = await this.#target.tip();
  }

  async #try(entry: Waiting, entrant: Entrant, below: Tip): Promise<void> {
    const stop = new AbortController();
    const trial: RunningTrial = {
      number: ++this.#trials,
      on: below.commit,
      state: "merging",
      stop,
    };
    entry.trial = trial;
    const become = (state: Trial["state"]): void => {
      trial.state = state;
      if (entry.trial === trial) this.#advance();
    };
    try {
      const { merged, conflicts } = await this.#target.merge(entrant.candidate, below);
      Object.assign(trial, { merged, conflicts, commit: merged?.commit });
      if (!merged) return become(conflicts ? "conflict" : "empty");
      become("checking");
      if (stop.signal.aborted) return;
      const context = {
        signal: stop.signal,
        rank: () => this.#ranks.get(entry) ?? 0,
        doubted: () => become("doubted"),
      };
      trial.judgement = await entrant.judge(merged, context);
      become(trial.judgement.refusal ? "failed" : "passed");
    } catch (thrown) {
      if (entry.trial === trial) this.#fail(entry, thrown);
    }
  }

  /** No author is to be paid for a failure on a commit that the branch has left. */
  async #sendBack({ commit }: Tip): Promise<void> {
    await this.#readTip();
    if (this.#tip?.commit !== commit) return;
    const queue = { tip: commit, entries: [...this.#entries], slots: this.#slots.limit };
    for (const entry of planQueue(queue).sendBack) {
      const { conflicts, merged } = entry.trial ?? {};
      this.#finish(entry, conflicts ? "conflict" : merged ? "failed" : "empty");
    }
  }

  async #land(entry: Waiting, tip: Tip): Promise<void> {
    const { entrant, trial: { merged, judgement } = {} } = entry;
    if (!entrant || !merged || !judgement) return;
    this.#landing = entry;
    try {
      entrant.landing?.(merged, judgement);
      await this.#target.move(tip.commit, merged);
      this.#tip = merged;
      this.#finish(entry, "landed");
    } catch (thrown) {
      await this.#readTip();
      const now = this.#tip?.commit;
      if (now === merged.commit) this.#finish(entry, "landed");
      else if (entrant.signal.aborted) this.#fail(entry, entrant.signal.reason);
      // If something else has moved the branch, the queue goes on from there.
      else if (now === tip.commit) this.#fail(entry, thrown);
    } finally {
      this.#landing = undefined;
    }
  }

  #finish(entry: Waiting, state: Outcome["state"]): void {
    const { entrant, trial, resolving } = entry;
    if (!trial) return;
    const { merged, conflicts, judgement, on: tip } = trial;
    entrant?.outcome.resolve({ ...judgement, state, tip, merged, conflicts });
    if (!conflicts) return this.#leave(entry);
    const away = { entrant: undefined, paths: undefined, trial: undefined };
    Object.assign(entry, away, { resolving: [...resolving, ...conflicts] });
  }

  #fail(entry: Waiting, thrown: unknown): void {
    entry.entrant?.outcome.reject(thrown);
    this.#leave(entry);
    this.#advance();
  }

  #leave(entry: Waiting): void {
    this.#cancel(entry);
    this.#entries.delete(entry);
    Object.assign(entry, { entrant: undefined, paths: undefined, resolving: [] });
  }

  #cancel(entry: Waiting): void {
    entry.trial?.stop.abort();
    entry.trial = undefined;
  }
}
