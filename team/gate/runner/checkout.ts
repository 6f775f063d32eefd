/** One reusable checkout: it is cleaned, given a commit and set up before each job. */
import { basename, join } from "node:path";
import { ifExists } from "../../error.ts";
import { type ChangedEntry, entriesBetween, foldersAbove } from "../../base/git/mod.ts";
import { homePath, removeFolderNow, removePath } from "../../base/platform/mod.ts";
import {
  inPassingHome,
  openUserShell,
  runConfined,
  type ShellOptions,
} from "../../programs/process/mod.ts";
import { type Policy, requireSandbox } from "../../programs/sandbox/mod.ts";
import { copyFiles, filesToCopy, SETUP_TIMEOUT_MS } from "../../workspace/mod.ts";
import { hasFile, isKeptCache, isOutsideSetUp, setAside } from "./caches.ts";
import type { Preparation, ReadyCheckout, StepOptions } from "./checkouts.ts";
import { LOCAL } from "./choice.ts";
import { type Place, policyOf, policyOfSetUp } from "./confinement.ts";
import type { HookName, Hooks } from "./find_hooks.ts";
import { inputsOfInstall } from "./installs.ts";
import type { Job, JobListener, JobResult, Step } from "./runner.ts";
import { isLasting, isSetUpFor, type MadeFrom, staleFolders } from "./set_up_reuse.ts";
import type { Source } from "./source.ts";
import { changedSince, type Stamps, stampsOf, sweep } from "./stamps.ts";
import { TrackedFiles } from "./tracked_files.ts";

export interface CheckoutOptions {
  source: Source;
  /** A folder for this checkout alone. */
  home: string;
  /** The folder for the build caches of all the pool's checkouts. */
  sharedBuilds: string;
  mark: string;
  /** Where commands run, from the top of the repository. */
  folder: string;
  setup?: string;
  copy?: readonly string[];
  expose?: readonly string[];
  /** The values from copied files, which no output may show. */
  secrets: ShellOptions["secrets"];
  listener?: JobListener;
}

export class Checkout implements ReadyCheckout {
  /** The top of its files. Their folder is named as the user's is, since some tools go by that. */
  readonly path: string;
  /** Where set-up and checks run. */
  readonly dir: string;
  readonly files: TrackedFiles;
  readonly home: string;
  readonly mark: string;
  readonly secrets: ShellOptions["secrets"];
  readonly #options: CheckoutOptions;
  readonly #place: Place;
  /** The folder around `path`. It is swept too, since programs look for packages in `..`. */
  readonly #outer: string;
  commit?: string;
  /** How long it took to write the files of its first commit. */
  writeMs?: number;
  /** The commit's files and the copied ones, and then what set-up made, by their paths in `#outer`. */
  #brought: Stamps = new Map();
  #made: Stamps = new Map();
  /** What `#made` was made from, if it may be used again. */
  #madeFrom?: MadeFrom;
  readonly #has = (path: string): boolean => hasFile(this.#outer, path);

  constructor(options: CheckoutOptions) {
    this.#options = options;
    this.#outer = join(options.home, "files");
    this.path = join(this.#outer, basename(options.source.checkout) || "project");
    this.dir = join(this.path, options.folder);
    this.home = options.home;
    this.mark = options.mark;
    this.secrets = options.secrets;
    this.files = new TrackedFiles(options.source, this.path, join(options.home, "index"));
    this.#place = {
      ...options,
      checkout: options.source.checkout,
      path: this.path,
      files: this.files,
    };
  }

  /** Makes it as good as a new checkout of a commit. If set-up fails, that is the result. */
  async prepare(job: Preparation): Promise<JobResult | undefined> {
    const { source, home, setup, copy } = this.#options;
    const changes = await entriesBetween(source.checkout, this.commit ?? job.commit, job.commit);
    const began = performance.now();
    let { caches, unchanged } = await this.#clean(changes);
    let putBack: (() => Promise<void>) | undefined;
    if (
      setup && (job.alwaysSetUp || !await isSetUpFor(source.checkout, this.#madeFrom, job.commit))
    ) {
      const inTheWay = caches.filter((path) => this.#isInMade(path));
      putBack = await setAside(this.#outer, inTheWay, join(home, "caches"));
      caches = caches.filter((path) => !inTheWay.includes(path));
      if (this.#made.size > 0) {
        await sweep(
          this.#outer,
          (path) => this.#brought.get(path),
          (path) => caches.includes(path),
        );
      }
      this.#made = new Map();
      this.#madeFrom = undefined;
    }
    Deno.mkdirSync(this.path, { recursive: true });
    await this.files.checkOut(this.commit = job.commit);
    const problem = this.#makeDir();
    if (!problem) {
      await copyFiles({ path: this.path, checkout: source.checkout }, { dir: this.dir, copy });
    }
    const kept = new Set(caches);
    const isCacheOrGit = (path: string): boolean => kept.has(path) || this.#isGitFolder(path);
    this.#brought = await stampsOf(
      this.#outer,
      (path) => this.#made.has(path) || isCacheOrGit(path),
      unchanged,
    );
    this.writeMs ??= performance.now() - began;
    if (problem) return { exitCode: 1, output: problem, timedOut: false };
    const failure = putBack && setup ? await this.#setUp(setup, job, isCacheOrGit) : undefined;
    await putBack?.();
    return failure;
  }

  /** Runs a command here, and keeps its output in a new log. */
  run(step: Step, command: string, options: StepOptions): Promise<JobResult & { log: string }> {
    const { dir = this.dir, policy = this.policy() } = options;
    const { mark, secrets, listener } = this.#options;
    return logged(
      { step, command, where: LOCAL, listener, job: options },
      (output) => runConfined(command, { ...options, ...output, dir, policy, mark, secrets }),
    );
  }

  runHook(
    { name, args, hooks }: { name: HookName; args: string[]; hooks: Hooks },
    options: StepOptions,
  ): Promise<JobResult & { log: string }> {
    const command = ["git hook run", name, ...args.length > 0 ? ["--", ...args] : []].join(" ");
    const policy = this.policy(hooks.outside);
    return this.run("hook", command, { ...options, dir: this.path, policy });
  }

  usable(hooks: Hooks): Hooks {
    return hooks;
  }

  fetch(): Promise<void> {
    return Promise.resolve();
  }

  pathHere(path: string): string {
    return path;
  }

  /** Opens the user's shell here, confined as a check is. */
  openShell(signal: AbortSignal): Promise<number> {
    const { dir, mark } = this;
    return inPassingHome(this.policy(), (policy) => openUserShell({ dir, mark, policy, signal }));
  }

  /** What a check gets here, with more that it may read. */
  policy(readable: readonly string[] = []): Policy {
    const policy = policyOf(this.#place);
    return { ...policy, readable: [...policy.readable, ...readable] };
  }

  policyOfSetUp(setup: string, commit: string): Promise<Policy> {
    return policyOfSetUp(this.#place, { setup, commit });
  }

  /** What a set-up's output would be made from, if it ran on the files that are here now. */
  madeFrom(setup: string, commit: string): MadeFrom {
    const project = { paths: [...this.files.entries.keys()], top: this.path };
    return { commit, isInput: inputsOfInstall(setup, this.#options.folder, project) };
  }

  async copiedFiles(): Promise<string[]> {
    return (await filesToCopy(this.#place.checkout, this.#options))
      .filter((path) => !path.endsWith("/") && this.hadFile(path) && !this.files.entries.has(path));
  }

  hadFiles(paths: readonly string[]): Promise<Set<string>> {
    return Promise.resolve(new Set(paths.filter((path) => this.hadFile(path))));
  }

  /** Whether a file was here before the job: a tracked one, a copied one, or one of set-up's. */
  hadFile(path: string): boolean {
    const inOuter = join(basename(this.path), path);
    return this.#brought.has(inOuter) || this.#made.has(inOuter);
  }

  /**
   * Removes what the last job left or changed. It gives the caches that stay, and the stamps of the
   * files that git has no need to write.
   */
  async #clean(changes: ChangedEntry[]): Promise<{ caches: string[]; unchanged: Stamps }> {
    const paths = changes.map(({ path }) => join(basename(this.path), path));
    const stale = staleFolders(changes).map((folder) => `${join(basename(this.path), folder)}/`);
    for (const path of stale.length > 0 ? this.#brought.keys() : []) {
      if (stale.some((folder) => path.startsWith(folder))) this.#brought.delete(path);
    }
    const tracked = new Set([basename(this.path), ...paths.flatMap(foldersAbove), ...paths]);
    const caches: string[] = [];
    const intact = await sweep(
      this.#outer,
      (path) => this.#made.get(path) ?? this.#brought.get(path),
      (path, { isDirectory }) => {
        const isCache = isDirectory && !tracked.has(path) &&
          isKeptCache(path, { has: this.#has, isInMade: this.#isInMade(path) });
        return isCache && caches.push(path) > 0;
      },
    );
    const stays = (path: string): boolean => intact.has(path) && !tracked.has(path);
    if (!this.#made.keys().every(stays) || stale.length > 0) this.#madeFrom = undefined;
    return { caches, unchanged: new Map(this.#brought.entries().filter(([path]) => stays(path))) };
  }

  async #setUp(
    setup: string,
    job: Preparation,
    isCacheOrGit: (path: string) => boolean,
  ): Promise<JobResult | undefined> {
    const madeFrom = this.madeFrom(setup, job.commit);
    const gitFiles = (): Promise<Stamps> =>
      stampsOf(this.path, (path) => !/^\.git(\/|$)/.test(path));
    const gitBefore = madeFrom.isInput ? undefined : await gitFiles();
    const policy = await requireSandbox()
      ? await this.policyOfSetUp(setup, job.commit)
      : this.policy();
    // Another candidate's set-up may have left settings there.
    removeFolderNow(policy.home);
    const result = await this.run("setup", setup, { ...job, policy, timeoutMs: SETUP_TIMEOUT_MS });
    const changed = await changedSince(this.#outer, this.#brought);
    const now = await stampsOf(
      this.#outer,
      (path) =>
        this.#brought.get(path)?.stat !== undefined || isCacheOrGit(path) ||
        isOutsideSetUp(path, this.#has),
    );
    this.#made = new Map(now.entries().filter(([path]) => !this.#brought.has(path)));
    if (result.exitCode !== 0) return { ...result, failedSetup: setup };
    removePath(result.log);
    const git = gitBefore !== undefined &&
      ((await changedSince(this.path, gitBefore)).length > 0 ||
        (await gitFiles()).size !== gitBefore.size);
    if (isLasting(madeFrom, { files: changed, git })) this.#madeFrom = madeFrom;
  }

  /** Makes the member's folder, which git doesn't if it is empty, or says why that can't be. */
  #makeDir(): string | undefined {
    const { folder } = this.#options;
    const blocked = [...foldersAbove(folder), folder].find((path) =>
      ifExists(() => Deno.lstatSync(join(this.path, path)))?.isDirectory === false
    );
    if (blocked) return `The check runs in ${folder}, but in this commit ${blocked} is no folder`;
    Deno.mkdirSync(this.dir, { recursive: true });
  }

  #isInMade(path: string): boolean {
    return foldersAbove(path).some((folder) => this.#made.has(folder));
  }

  #isGitFolder(path: string): boolean {
    const top = `${basename(this.path)}/`;
    return path.endsWith("/.git") && path.startsWith(top) &&
      this.files.isGitFolder(path.slice(top.length));
  }
}

/** Runs a step with a new log, and tells those who listen. */
export async function logged(
  start: {
    step: Step;
    command: string;
    where: string;
    listener?: JobListener;
    job: Pick<Job, "started">;
  },
  run: (output: Pick<ShellOptions, "log" | "printed">) => Promise<JobResult>,
): Promise<JobResult & { log: string }> {
  const { step, command, where, listener, job } = start;
  const log = homePath("logs", `${crypto.randomUUID()}.log`);
  listener?.started?.(step, command, where);
  job.started?.({ where, log });
  try {
    return { ...await run({ log, printed: (text) => listener?.printed?.(text) }), log };
  } catch (thrown) {
    removePath(log);
    throw thrown;
  }
}
