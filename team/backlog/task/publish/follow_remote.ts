/** What a run does on the remote, beside its tasks. Trouble there delays this, and nothing else. */
import {
  forgeDelayOf,
  labelsOfTeam,
  landingMark,
  setForgeDelay,
  whyLeftOut,
} from "../../../base/store/mod.ts";
import { asError, type LmctlError } from "../../../error.ts";
import { grantAskedBy } from "../../../members/access/mod.ts";
import { loadTeam } from "../../../members/teamfile/mod.ts";
import { sleep } from "../../../time.ts";
import { someOf } from "../../../words.ts";
import { lookEveryMs } from "../../forge/mod.ts";
import { defaultLines } from "../task_lines.ts";
import type { TaskRun } from "../run/task_run.ts";
import { syncIssues, type Tracker, trackerOf, warningOfUnvouched } from "../add/add_issues.ts";
import { Publisher, type TaskResult } from "./publisher.ts";
import { publishedTask } from "./publish_tasks.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";

const TICK_MS = 250;
/** Clocks differ, so a look asks for the issues that changed since this long before the last one. */
const CLOCK_MARGIN_MS = 10 * 60_000;
const MOST_WAITS_AT_END = 3;

export class RemoteFollower implements AsyncDisposable {
  /** What kept the last look from its end. */
  delay?: LmctlError;
  /** The tasks that the last look couldn't publish, and that need a person. */
  readonly troubled: Set<number> = new Set();
  readonly #run: TaskRun;
  /** Its calls end with the run's, or when this is disposed of. */
  readonly #caller: Caller;
  readonly #publisher?: Publisher;
  readonly #stop = new AbortController();
  readonly #told = new Set<string>();
  readonly #issuesReadAt = new Map<string, number>();
  #tracker?: Tracker;
  #following?: Promise<void>;
  #looking?: Promise<void>;
  #lookedAt = 0;
  #landings = "";
  #hasQueued = false;

  constructor(run: TaskRun) {
    const { store, team, gate, checks, options } = this.#run = run;
    const caller = this.#caller = {
      ...run.caller,
      signal: AbortSignal.any([run.caller.signal, this.#stop.signal]),
    };
    if (!options.publish) return;
    this.#publisher = new Publisher({ caller, store, team, gate, checks, options }, {
      covers: (task) => run.covers(task) && !whyLeftOut(store, task),
      queued: (id) => {
        this.#hasQueued = true;
        run.announce(id);
      },
      tell: (text) => options.listener?.noticed?.(text),
      done: (result) => this.#announce(result),
    });
  }

  /** Throws, before anything is spent, if work could never be published. */
  async refuseMissingRemote(): Promise<void> {
    const run = this.#run;
    if (!this.#publisher) return;
    for (const member of defaultLines(loadTeam(run.store, run.team))) {
      const { checkout, name } = await run.landingBranch(grantAskedBy(member).dir);
      await this.#publisher.remoteOf(checkout, name);
    }
  }

  start(): AsyncDisposable {
    const { store, team, options: { follow, listener } } = this.#run;
    const labels = [...labelsOfTeam(store, team).keys()];
    if (follow && labels.length > 0) {
      listener?.noticed?.(`following the issues labelled ${someOf(labels)}`);
    }
    if (follow || this.#publisher) this.#following = this.#follow();
    return this;
  }

  /** Publishes all that has landed. It gives whether that has queued a round, for the run to go on with. */
  async finish(): Promise<boolean> {
    const { signal } = this.#run.caller;
    if (!this.#publisher) return false;
    await this.#looking;
    for (let waits = 0; !signal.aborted && (this.delay || this.#hasLanded()); waits++) {
      const waitMs = (this.delay?.resetAt ?? 0) - Date.now();
      if (waitMs > 2 * lookEveryMs() || waits === MOST_WAITS_AT_END) break;
      await sleep(waitMs, signal);
      await this.#look();
      if (this.delay && this.delay.resetAt === undefined) break;
    }
    const hasQueued = this.#hasQueued;
    this.#hasQueued = false;
    return hasQueued && !signal.aborted;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await Promise.all([this.#following, this.#looking]);
  }

  async #follow(): Promise<void> {
    const { follow } = this.#run.options;
    do {
      const since = Date.now() - this.#lookedAt;
      const isDue = since >= lookEveryMs()
        ? follow || this.delay || this.#lookedAt === 0 || this.#hasLanded()
        : !this.delay && since >= lookEveryMs() / 12 && this.#hasLanded();
      if (isDue && Date.now() >= (this.delay?.resetAt ?? 0)) await this.#look();
    } while (await sleep(TICK_MS, this.#caller.signal).then(() => true, () => false));
  }

  #hasLanded(): boolean {
    return this.#publisher !== undefined &&
      landingMark(this.#run.store, this.#run.team) !== this.#landings;
  }

  #look(): Promise<void> {
    return this.#looking ??= this.#lookOnce().finally(() => this.#looking = undefined);
  }

  async #lookOnce(): Promise<void> {
    const { store, team, options: { listener } } = this.#run;
    this.#landings = landingMark(store, team);
    this.troubled.clear();
    let delay = await this.#readIssues().catch(asError);
    if (!delay || delay.kind === "invalid") {
      delay = await this.#publisher?.look().catch(asError) ?? delay;
    }
    this.#lookedAt = Date.now();
    if (this.#caller.signal.aborted) return;

    const before = this.delay;
    this.delay = delay ?? undefined;
    if (delay && delay.kind !== before?.kind) {
      listener?.warned?.(
        `issues and pull requests wait, and the tasks go on: ${delay.explanation}`,
      );
    }
    if (!delay && before) listener?.noticed?.("the remote answers again");
    if (!delay && !forgeDelayOf(store, team)) return;
    store.attempt(() => {
      const since = before && forgeDelayOf(store, team)?.since || Date.now();
      setForgeDelay(
        store,
        team,
        delay ? { kind: delay.kind, cause: delay.explanation, since } : undefined,
      );
    });
  }

  async #readIssues(): Promise<void> {
    const { store, team, options: { follow, listener } } = this.#run;
    const caller = this.#caller;
    for (const [label, options] of follow ? labelsOfTeam(store, team) : []) {
      this.#tracker ??= await trackerOf(caller, team);
      const [began, since] = [Date.now(), this.#issuesReadAt.get(label)];
      const changes = await syncIssues(caller, this.#tracker, { ...options, team, label, since });
      this.#issuesReadAt.set(label, began - CLOCK_MARGIN_MS);
      for (const did of ["added", "updated", "dropped"] as const) {
        const names = changes[did].map(({ id, issue }) => `${id} (issue ${issue})`);
        if (names.length > 0) listener?.noticed?.(`${did} ${someOf(names)}`);
      }
      const warnings = [
        ...changes.unvouched.map(warningOfUnvouched),
        ...changes.started.map(({ id, issue }) => `issue ${issue} has changed since ${id} started`),
      ];
      for (const warning of new Set(warnings).difference(this.#told)) {
        this.#told.add(warning);
        listener?.warned?.(warning);
      }
    }
  }

  #announce(result: TaskResult): void {
    const { task, sent, error, isNews } = result;
    if (error && !error.details.waits) this.troubled.add(task.id);
    const isUntold = error && (isNews || !this.#told.has(`${task.id}`));
    if (error) this.#told.add(`${task.id}`);
    if (!sent?.pushed && !sent?.opened && !isUntold) return;
    this.#run.options.listener?.published?.(publishedTask(this.#run.store, result));
  }
}
