/** What the gate needs of any place where a check can run. */

/** A command to run on a commit. */
export interface Job {
  commit: string;
  command: string;
  signal: AbortSignal;
  /** For the command alone. Set-up has a limit of its own. */
  timeoutMs: number;
}

export type Step = "setup" | "check" | "hook";

/** For showing jobs as they run. */
export interface JobListener {
  started?(step: Step, command: string): void;
  /** Gets the output as it comes, without secrets or colours. */
  printed?(text: string): void;
}

export interface JobResult {
  exitCode: number;
  /** The end of the output, without secrets or colours. A cut is marked. */
  output: string;
  timedOut: boolean;
  /** The file with the whole output, or with the first and the last 5 MB of it. */
  log?: string;
  /** The set-up command, if that is what failed. The job's own command then didn't run. */
  failedSetup?: string;
  /** If it failed in the sandbox: the items of `expose=` that its output points to, if any. */
  toExpose?: string[];
}

export interface Runner {
  run(job: Job): Promise<JobResult>;
}
