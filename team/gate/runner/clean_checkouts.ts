/** Runs jobs on this machine, each in a checkout that no agent has touched. */
import { ifExists, LmctlError, reasonOf } from "../../error.ts";
import { gitOutput } from "../../base/git/mod.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { homeFolder, homePath, realPath, removeFolder } from "../../base/platform/mod.ts";
import { endProcesses } from "../../programs/process/mod.ts";
import { requireSandbox } from "../../programs/sandbox/mod.ts";
import { settlesWithin, unlessAborted } from "../../time.ts";
import { secretsInCopiedFiles } from "../guards/mod.ts";
import { Checkout } from "./checkout.ts";
import type { Checkouts, Preparation } from "./checkouts.ts";
import type { Job, JobListener, JobPlace, JobResult, Runner } from "./runner.ts";
import type { Slot } from "./slots.ts";
import { readSource, type Source } from "./source.ts";

export interface PoolOptions extends JobPlace {
  /** This process's liveness owner. If it dies, another lmctl clears its checkouts away. */
  owner: string;
  listener?: JobListener;
  /** Whether its files are for other machines, so that nothing runs in them here. */
  isMirror?: boolean;
}

export interface JobSlot extends Slot {
  /** How it runs the jobs of the place that a pool on this machine is for. */
  at(local: CleanCheckouts): Pick<Runner, "run"> & Pick<Checkouts, "use">;
}

const CHECKOUTS = "checkouts";
/** A checkout is also removed in the end, and several that are written at once slow each other. */
const COST_IN_WRITES = 5;

/**
 * A pool of checkouts, with up to as many as there were ever jobs at once. To write a large project's
 * files may take longer than its jobs do. So they take turns in one checkout, until they have used
 * it for as long as others would cost.
 */
export class CleanCheckouts implements Checkouts, AsyncDisposable {
  readonly options: PoolOptions;
  readonly #homes = new Set<string>();
  readonly #idle: Checkout[] = [];
  readonly #jobs = new Set<Promise<unknown>>();
  #freed = Promise.withResolvers<void>();
  #costMs = 0;
  #usedMs = 0;
  /** Go compiles its whole library into an empty cache, so the checkouts share one. */
  readonly #sharedBuilds: string;
  #source?: Source;
  #mirrors?: CleanCheckouts;

  constructor(options: PoolOptions) {
    this.options = options;
    this.#sharedBuilds = homePath(CHECKOUTS, `${options.owner}.${crypto.randomUUID().slice(0, 8)}`);
  }

  run(job: Job): Promise<JobResult> {
    return this.use(job, (checkout, failure) => failure ?? checkout.run("check", job.command, job));
  }

  /** Opens the user's shell in a checkout, even if set-up failed, and gives its exit code. */
  openShell(
    job: Preparation,
    opening: (dir: string, failure?: JobResult) => Promise<void>,
  ): Promise<number> {
    return this.use(job, async (checkout, failure) => {
      await opening(checkout.dir, failure);
      return await checkout.openShell(job.signal);
    });
  }

  /** Lends a checkout of a commit to some work. With a `failure`, its set-up didn't pass. */
  use<T>(
    job: Preparation,
    work: (checkout: Checkout, failure?: JobResult) => T | Promise<T>,
  ): Promise<T> {
    const done = this.#prepare(job).then(async ({ checkout, failure, began }) => {
      try {
        return await work(checkout, failure);
      } finally {
        this.#usedMs += performance.now() - began;
        this.#idle.push(checkout);
        this.#freed.resolve();
        this.#freed = Promise.withResolvers();
      }
    }).finally(() => this.#jobs.delete(done));
    this.#jobs.add(done);
    return done;
  }

  /** The full id of a job's commit. */
  async idOf({ commit }: Preparation): Promise<string> {
    if (/^[\da-f]{40,}$/.test(commit)) return commit;
    const verify = ["rev-parse", "--verify", "--end-of-options", `${commit}^{commit}`];
    return await gitOutput(this.options.checkout, verify);
  }

  /** The user's repository, as it was when the pool was first used. */
  async source(): Promise<Source> {
    return this.#source ??= await readSource(this.options.checkout, this.options.isMirror);
  }

  /** The pool that slots on other machines get this place's files from. */
  mirrors(): CleanCheckouts {
    const options = { ...this.options, setup: undefined, isMirror: true };
    return this.#mirrors ??= new CleanCheckouts(options);
  }

  /** Waits for the jobs that still run, and removes the checkouts. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#jobs);
    await this.#mirrors?.[Symbol.asyncDispose]();
    this.#idle.length = 0;
    await Promise.all([...this.#homes, this.#sharedBuilds].map(removeFolder));
    this.#homes.clear();
  }

  async #prepare(
    job: Preparation,
  ): Promise<{ checkout: Checkout; failure?: JobResult; began: number }> {
    job.signal.throwIfAborted();
    if (!this.options.isMirror) await requireSandbox();
    const commit = await this.idOf(job);
    while (this.#idle.length === 0 && this.#usedMs < this.#costMs) {
      const freed = unlessAborted(this.#freed.promise, job.signal);
      if (!await settlesWithin(freed, this.#costMs - this.#usedMs)) this.#usedMs = Infinity;
      job.signal.throwIfAborted();
    }
    const began = performance.now();
    // One that had this commit last has nothing to write or to set up.
    const [used] = this.#idle.splice(this.#idle.findIndex((idle) => idle.commit === commit), 1);
    const checkout = used ?? await this.#create();
    try {
      const failure = await checkout.prepare({ ...job, commit });
      this.#costMs ||= COST_IN_WRITES * (checkout.writeMs ?? 0);
      return { checkout, failure, began };
    } catch (thrown) {
      this.#usedMs = Infinity;
      // It is in no known state, so it is never used again.
      await removeFolder(checkout.home);
      // A job may have left what can't be cleaned, which is no fault of the next one.
      if (used && !job.signal.aborted) return await this.#prepare(job);
      if (thrown instanceof LmctlError || job.signal.aborted) throw thrown;
      throw new LmctlError("storage", `Cannot check out ${checkout.path}: ${reasonOf(thrown)}`);
    }
  }

  async #create(): Promise<Checkout> {
    const [source, secrets] = await Promise.all([
      this.source(),
      secretsInCopiedFiles(this.options.checkout, this.options),
      // What can't be cleared away stops no check, and `prune` reports it.
      this.#homes.size === 0 && removeDeadCheckouts().catch(() => {}),
    ]);
    const name = `${this.options.owner}.${crypto.randomUUID().slice(0, 8)}`;
    const home = realPath(homeFolder(CHECKOUTS, name));
    this.#homes.add(home);
    const sharedBuilds = this.#sharedBuilds;
    return new Checkout({ ...this.options, source, secrets, home, sharedBuilds, mark: name });
  }
}

/** Removes the checkouts of every lmctl that was killed, and ends what runs in them. Gives how many. */
export async function removeDeadCheckouts(): Promise<number> {
  const names = ifExists(() => [...Deno.readDirSync(homePath(CHECKOUTS))]) ?? [];
  const dead = names.map(({ name }) => name).filter((name) => !isAlive(name.split(".")[0]));
  for (const mark of dead) await endProcesses({ mark });
  for (const name of dead) await removeFolder(homePath(CHECKOUTS, name));
  return dead.length;
}
