/** What the gate needs of any place where a check can run. */

/** A command to run on a commit. */
export interface Job {
  commit: string;
  command: string;
  signal: AbortSignal;
  /** For the command alone. Set-up has a limit of its own. */
  timeoutMs: number;
  /** Called as each step starts, with the file that its output is being written to. */
  started?(at: { where: string; log: string }): void;
}

/** The repository that jobs are for, and how it is set up for them. */
export interface JobPlace {
  /** The top of the user's checkout. */
  checkout: string;
  /** Where commands run, from the top of the repository. */
  folder: string;
  setup?: string;
  copy?: readonly string[];
  /** What its commands get in the sandbox besides. */
  expose?: readonly string[];
}

export type Step = "setup" | "check" | "hook";

/** For showing jobs as they run. */
export interface JobListener {
  started?(step: Step, command: string, where: string): void;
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

export interface HookJob extends Pick<Job, "commit" | "signal" | "started"> {
  base: string;
  /** The commit's tree, if the caller knows it. */
  tree?: string;
  message: string;
  /** For each run of a hook. */
  timeoutMs?: number;
}

export type HookFailure = JobResult & { hook: string };

export interface HookResult {
  /** The commit's own tree, or that with the files as a hook reformatted them. */
  tree: string;
  message: string;
  failure?: HookFailure;
}

export interface Runner {
  run(job: Job): Promise<JobResult>;
  runHooks(job: HookJob): Promise<HookResult>;
  /** Runs the hooks with nothing staged, to see whether they can run at all. */
  tryHooks(job: Omit<HookJob, "base" | "message">): Promise<HookFailure | undefined>;
}
