/** What hooks need of a checkout, whether it is here or on another machine. */
import type { Policy } from "../../programs/sandbox/mod.ts";
import type { HookName, Hooks } from "./find_hooks.ts";
import type { Job, JobPlace, JobResult } from "./runner.ts";
import type { Source } from "./source.ts";
import type { TrackedFiles } from "./tracked_files.ts";

export type Preparation = Pick<Job, "commit" | "signal" | "started"> & {
  /** The commit that hooks will compare it with. */
  base?: string;
  /** Runs set-up even if what it made last time would do. */
  alwaysSetUp?: boolean;
};

export type StepOptions = Pick<Job, "signal" | "timeoutMs" | "started"> & {
  dir?: string;
  env?: Record<string, string>;
  policy?: Policy;
};

export interface Checkouts {
  options: JobPlace;
  source(): Promise<Source>;
  /** Lends a checkout of a commit to some work. With a `failure`, its set-up didn't pass. */
  use<T>(
    job: Preparation,
    work: (checkout: ReadyCheckout, failure?: JobResult) => T | Promise<T>,
  ): Promise<T>;
}

/** A checkout that is set up. Of one on another machine, `path` and `files` are its mirror's here. */
export interface ReadyCheckout {
  readonly path: string;
  readonly files: TrackedFiles;
  readonly commit?: string;
  /** The hooks in a form that can run there. */
  usable(hooks: Hooks): Hooks;
  /** Runs a hook that is installed in `path`. */
  runHook(
    hook: { name: HookName; args: string[]; hooks: Hooks },
    options: StepOptions,
  ): Promise<JobResult & { log: string }>;
  /** Brings some files and folders in `path` up to date with what commands have done to them. */
  fetch(paths: readonly string[]): Promise<void>;
  /** A path that a command has written down, as it is on this machine. */
  pathHere(path: string): string;
  /** The files that were there before the job: tracked ones, copied ones, and set-up's. */
  hadFiles(paths: readonly string[]): Promise<Set<string>>;
}
