import { unlessAborted } from "../../time.ts";

/** An op or a task, as the scheduler sees it. */
export interface Job {
  id: string;
  /** The jobs that must be done before it starts. */
  after: readonly string[];
  /** Of the jobs that need the same thing, one runs at a time. */
  needs?: string;
}

/** The jobs of one run. Their states are its own to keep, so jobs can come and go meanwhile. */
export interface Backlog<J extends Job> {
  /** The most that run at once. */
  parallel: number;
  /** The most that are under way, with those that hold no slot. */
  mostUnderWay?: number;
  /** The jobs that may start, in the order in which they should. */
  pending(): Iterable<J>;
  /** How a job ended, if it has. A `lost` one can't be built on. */
  outcomeOf(id: string): "done" | "lost" | undefined;
  /** Runs a job. Unless it is to run again, it must then no longer be pending. */
  run(job: J, slot: Slot): Promise<void>;
  /** Gives up on a job that comes after a lost one. */
  skip(job: J, cause: string): void;
  /** With this, the jobs are looked at this often, and the run goes on while it gives true. */
  poll?: { everyMs: number; staysOpen(): boolean };
}

/** A running job's share of `parallel`. A job that only waits gives it up meanwhile. */
export interface Slot {
  release(): void;
  /** Waits for a free slot, ahead of jobs that haven't started. It throws if the job is stopped. */
  retake(signal: AbortSignal): Promise<void>;
}

/** Starts each job once those before it are done, what it needs is free, and there is a slot. */
export async function runJobs<J extends Job>(
  backlog: Backlog<J>,
  signal: AbortSignal,
): Promise<void> {
  const running = new Map<string, J>();
  const inSlots = new Set<J>();
  const returning = new Map<J, () => void>();
  const failures: unknown[] = [];
  let wake = (): void => {};

  const start = (job: J): void => {
    running.set(job.id, job);
    inSlots.add(job);
    const release = (): void => {
      inSlots.delete(job);
      wake();
    };
    const retake = async (stop: AbortSignal): Promise<void> => {
      if (inSlots.has(job)) return;
      const { promise, resolve } = Promise.withResolvers<void>();
      returning.set(job, resolve);
      wake();
      await unlessAborted(promise, stop).finally(() => returning.delete(job));
    };
    backlog.run(job, { release, retake }).catch((thrown) => failures.push(thrown)).finally(() => {
      running.delete(job.id);
      release();
    });
  };
  const isFull = (): boolean => inSlots.size >= backlog.parallel;
  /** Gives true if it skipped a job, since that may be the end of others that it has passed. */
  const startWhatIsReady = (): boolean => {
    let skipped = false;
    const hasNoRoom = (): boolean => isFull() || running.size >= (backlog.mostUnderWay ?? Infinity);
    for (const job of hasNoRoom() ? [] : backlog.pending()) {
      if (running.has(job.id)) continue;
      const cause = job.after.find((id) => backlog.outcomeOf(id) === "lost");
      const isFree = !job.needs || !running.values().some(({ needs }) => needs === job.needs);
      if (cause !== undefined) backlog.skip(job, cause);
      else if (isFree && job.after.every((id) => backlog.outcomeOf(id) === "done")) start(job);
      skipped ||= cause !== undefined;
      if (hasNoRoom()) break;
    }
    return skipped;
  };

  const timer = backlog.poll && setInterval(() => wake(), backlog.poll.everyMs);
  while (true) {
    const woken = new Promise<void>((resolve) => wake = resolve);
    for (const [job, resolve] of returning) {
      if (isFull()) break;
      returning.delete(job);
      inSlots.add(job);
      resolve();
    }
    // Whatever went wrong, the jobs that are under way are paid for, and so are waited for.
    let isOpen = !signal.aborted && failures.length === 0;
    try {
      while (isOpen && startWhatIsReady());
      isOpen &&= backlog.poll?.staysOpen() ?? false;
    } catch (thrown) {
      failures.push(thrown);
      isOpen = false;
    }
    if (running.size === 0 && !isOpen) break;
    await woken;
  }
  clearInterval(timer);
  if (failures.length > 0) throw failures[0];
}
