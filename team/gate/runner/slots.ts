/** Gives each job a slot, and moves it to another if that one has trouble. */
import { asError, LmctlError } from "../../error.ts";
import { settlesWithin } from "../../time.ts";
import type { JobPlace } from "./runner.ts";

/** It runs one job at a time. Its trouble is an error of the kind `no_runner`. */
export interface Slot {
  readonly isOpen: boolean;
  /** It is higher the less the slot has to do before it can run a job. */
  readiness(place: JobPlace, commit: string): number;
  close(): Promise<void>;
}

/** What has slots, and fails as a whole: this machine, a host, an engine or a cluster. */
export interface Machine<S extends Slot> {
  /** Its name in messages, such as `lab:build1`. */
  where: string;
  slots: number;
  /** Why it can never run the jobs of a place, if that is so. */
  refusal?(place: JobPlace): LmctlError | undefined;
  open(signal: AbortSignal): Promise<S>;
}

interface State<S extends Slot> {
  machine: Machine<S>;
  idle: S[];
  busy: Set<S>;
  opening: number;
  /** Whether it has finished a job. */
  hasWorked: boolean;
  /** How often it has failed since it last finished a job. */
  failures: number;
  failedAt: number;
  /** From a failure until a slot opens again. Meanwhile only one is tried at a time. */
  down?: { error: LmctlError; rest?: ReturnType<typeof setTimeout> };
}

interface Waiter<S extends Slot> {
  place: JobPlace;
  commit: string;
  /** The machines that could run it, and those that it has had trouble on. */
  able: State<S>[];
  failedOn: State<S>[];
  resolve(given: [State<S>, S]): void;
  reject(thrown: unknown): void;
}

/** sshd begins to drop connections when ten are logging in. */
const MOST_OPENING = 8;
/** With nowhere else to go, a job waits through so many failures of a machine. */
const TRIES = { ifItHasWorked: 5, otherwise: 2 };
/** A check can be the trouble itself, as when it takes all of a pod's memory. */
const MOST_MOVES = 5;
const FIRST_REST_MS = 1000;
const LONGEST_REST_MS = 2 * 60_000;
/** After this, an aborted job's slot finishes what it is being sent with nobody waiting. */
const ABORT_GRACE_MS = 3000;

export class Slots<S extends Slot> implements AsyncDisposable {
  readonly #states: State<S>[];
  readonly #warned?: (text: string) => void;
  readonly #waiters: Waiter<S>[] = [];
  readonly #pending = new Set<Promise<unknown>>();
  readonly #over = new AbortController();

  constructor(machines: readonly Machine<S>[], warned?: (text: string) => void) {
    const fresh = { opening: 0, hasWorked: false, failures: 0, failedAt: -Infinity };
    this.#states = machines.map((machine) => ({ machine, idle: [], busy: new Set(), ...fresh }));
    this.#warned = warned;
  }

  /** Does some work on a slot, first come first served. The work may be begun more than once. */
  async use<T>(
    place: JobPlace,
    { commit, signal }: { commit: string; signal: AbortSignal },
    work: (slot: S) => Promise<T>,
  ): Promise<T> {
    const able = this.#states.filter(({ machine }) => !machine.refusal?.(place));
    if (able.length === 0) throw this.#states[0].machine.refusal?.(place);
    for (const failedOn: State<S>[] = [];;) {
      const [state, slot] = await this.#wait({ place, commit, able, failedOn }, signal);
      try {
        return await withinGraceOfAbort(
          this.#track(this.#work([state, slot], work, failedOn)),
          signal,
        );
      } catch (thrown) {
        signal.throwIfAborted();
        if (!isTrouble(thrown) || failedOn.push(state) > MOST_MOVES) throw thrown;
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#over.abort();
    for (const { reject } of this.#waiters.splice(0)) reject(this.#over.signal.reason);
    for (const { idle, busy, down } of this.#states) {
      clearTimeout(down?.rest);
      for (const slot of [...idle.splice(0), ...busy]) this.#track(slot.close());
    }
    while (this.#pending.size > 0) await Promise.allSettled(this.#pending);
  }

  async #wait(
    job: Omit<Waiter<S>, "resolve" | "reject">,
    signal: AbortSignal,
  ): Promise<[State<S>, S]> {
    signal.throwIfAborted();
    this.#over.signal.throwIfAborted();
    const { promise, ...settle } = Promise.withResolvers<[State<S>, S]>();
    const waiter = { ...job, ...settle };
    const leave = (): void => this.#dismiss(waiter).reject(signal.reason);
    signal.addEventListener("abort", leave);
    // A job that is being moved has waited its turn already.
    if (job.failedOn.length > 0) this.#waiters.unshift(waiter);
    else this.#waiters.push(waiter);
    this.#dispatch();
    return await promise.finally(() => signal.removeEventListener("abort", leave));
  }

  async #work<T>(
    [state, slot]: [State<S>, S],
    work: (slot: S) => Promise<T>,
    failedOn: State<S>[],
  ): Promise<T> {
    const began = performance.now();
    let isSound = true;
    try {
      const result = await work(slot);
      state.failures = 0;
      state.hasWorked = true;
      return result;
    } catch (thrown) {
      isSound = !isTrouble(thrown);
      const isTheJobs = wasLostInCommand(thrown) && failedOn.includes(state);
      if (!isSound && !isTheJobs) this.#fail(state, asError(thrown), began);
      throw thrown;
    } finally {
      state.busy.delete(slot);
      this.#keep(state, slot, isSound);
      this.#dispatch();
    }
  }

  /** A job takes whichever slot is ready first, so none waits for a pod that the cluster has no room for. */
  #dispatch(): void {
    for (const state of this.#states) {
      for (const slot of state.idle.splice(0)) this.#keep(state, slot, slot.isOpen);
    }
    const coming = new Map(this.#states.map((state) => [state, state.down ? 0 : state.opening]));
    for (const waiter of [...this.#waiters]) {
      const others = waiter.able.filter((state) => !waiter.failedOn.includes(state));
      const choice = others.some(({ down }) => !down) ? others : waiter.able;
      if (this.#giveIdleSlot(waiter, choice)) continue;
      for (const state of waiter.able) {
        const isDue = state.down && !state.down.rest && state.opening === 0;
        if (isDue && hasRoom(state)) this.#open(state);
      }
      const awaited = choice.find((state) => coming.get(state));
      const [free] = choice.filter((state) => !state.down && hasRoom(state)).sort(byLoad);
      if (awaited) coming.set(awaited, (coming.get(awaited) ?? 1) - 1);
      else if (free) this.#open(free);
      else if (waiter.able.every(isLost)) this.#dismiss(waiter).reject(noSlotLeft(waiter.able));
    }
  }

  #giveIdleSlot(waiter: Waiter<S>, choice: State<S>[]): boolean {
    const idle = choice.toSorted(byLoad).flatMap((state) =>
      state.idle.map((slot) => ({
        state,
        slot,
        ready: slot.readiness(waiter.place, waiter.commit),
      }))
    );
    if (idle.length === 0) return false;
    const { state, slot } = idle.reduce((best, each) => each.ready > best.ready ? each : best);
    state.idle.splice(state.idle.indexOf(slot), 1);
    state.busy.add(slot);
    this.#dismiss(waiter).resolve([state, slot]);
    return true;
  }

  #open(state: State<S>): void {
    const began = performance.now();
    state.opening++;
    const opened = state.machine.open(this.#over.signal).then((slot) => {
      clearTimeout(state.down?.rest);
      state.down = undefined;
      this.#keep(state, slot, true);
    }, (thrown) => this.#fail(state, asError(thrown), began));
    this.#track(opened.finally(() => {
      state.opening--;
      this.#dispatch();
    }));
  }

  #fail(state: State<S>, error: LmctlError, began: number): void {
    if (this.#over.signal.aborted) return;
    // The slots that one cut cable takes with it are one failure.
    if (began > state.failedAt || state.failures === 0) state.failures++;
    else if (state.down) return;
    state.failedAt = performance.now();
    const isAllThereIs = this.#states.length === 1 && !state.hasWorked && state.busy.size <= 1;
    if (state.failures === 1 && !isAllThereIs && !state.down) {
      this.#warned?.(`${error.message}; checks go to other slots, and it is tried again later`);
    }
    clearTimeout(state.down?.rest);
    const down: State<S>["down"] = state.down = { error };
    down.rest = setTimeout(() => {
      down.rest = undefined;
      this.#dispatch();
    }, Math.min(FIRST_REST_MS * 2 ** (state.failures - 1), LONGEST_REST_MS));
  }

  #keep(state: State<S>, slot: S, isSound: boolean): void {
    if (isSound && !this.#over.signal.aborted) state.idle.push(slot);
    else this.#track(slot.close());
  }

  #dismiss(waiter: Waiter<S>): Waiter<S> {
    if (this.#waiters.includes(waiter)) this.#waiters.splice(this.#waiters.indexOf(waiter), 1);
    return waiter;
  }

  #track<T>(promise: Promise<T>): Promise<T> {
    const forget = (): void => void this.#pending.delete(promise);
    this.#pending.add(promise);
    promise.then(forget, forget);
    return promise;
  }
}

/** Whether a slot was lost while it ran a job's own command, which may then be the cause. */
export function wasLostInCommand(thrown: unknown): thrown is LmctlError {
  return isTrouble(thrown) && thrown.details.inCommand === true;
}

export function isTrouble(thrown: unknown): thrown is LmctlError {
  return thrown instanceof LmctlError && thrown.kind === "no_runner";
}

function hasRoom({ machine, idle, busy, opening }: State<Slot>): boolean {
  return opening < MOST_OPENING && idle.length + busy.size + opening < machine.slots;
}

function byLoad(a: State<Slot>, b: State<Slot>): number {
  return a.busy.size + a.opening - b.busy.size - b.opening;
}

function isLost({ busy, opening, failures, hasWorked, down }: State<Slot>): boolean {
  return busy.size + opening === 0 && !wasLostInCommand(down?.error) &&
    failures >= (hasWorked ? TRIES.ifItHasWorked : TRIES.otherwise);
}

function noSlotLeft(states: State<Slot>[]): LmctlError {
  const causes = states.flatMap(({ down }) => down?.error ?? []);
  const message = causes.map(({ message }) => message).join("\n");
  return new LmctlError(causes[0].kind, `No slot is left to run checks in. ${message}`, causes[0]);
}

async function withinGraceOfAbort<T>(working: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise: givenUp, reject } = Promise.withResolvers<never>();
  const giveUp = async (): Promise<void> => {
    if (!await settlesWithin(working, ABORT_GRACE_MS)) reject(signal.reason);
  };
  signal.addEventListener("abort", giveUp);
  return await Promise.race([working, givenUp])
    .finally(() => signal.removeEventListener("abort", giveUp));
}
