/** Makes a new worktree ready for work: it gets ignored files, and its set-up command runs. */
import { basename, join } from "node:path";
import { checksum } from "../../checksum.ts";
import { LmctlError } from "../../error.ts";
import {
  entriesBetween,
  fingerprint,
  type ListedFile,
  listFiles,
  SUBMODULE_MODE,
  waitForLock,
} from "../../base/git/mod.ts";
import type { Policy } from "../../programs/sandbox/mod.ts";
import { workspacePolicy } from "../../workspace/mod.ts";
import { endProcesses, runShellCommand, type ShellOptions } from "../../programs/process/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  type SetupChange,
  updateWorktreeState,
  type Worktree,
  type WorktreeState,
  worktreeState,
} from "../../base/store/mod.ts";
import { formatDuration } from "../../time.ts";
import { copyFiles, hasIncludeFile } from "./copy_files.ts";

export interface SetUp {
  /** The folder in the worktree where the member works. */
  dir: string;
  setup?: string;
  copy?: readonly string[];
}

const SETUP_TIMEOUT_MS = 30 * 60_000;
/** The names of the usual package managers' manifests and lock files. */
const DEPENDENCY_FILE = new RegExp(
  "^(package\\.json|deno\\.jsonc?|requirements.*\\.txt|pyproject\\.toml|Pipfile|go\\.(mod|sum)|" +
    "Cargo\\.toml|Gemfile|composer\\.json|mix\\.exs|.*\\.lockb?|.*[.-]lock\\.(json|yaml))$",
);

/** Sets a worktree up, unless that was done. After a failure or a crash it is done again. */
export async function setUpWorktree(
  caller: Caller,
  worktree: Worktree,
  setUp: SetUp,
): Promise<void> {
  if (!worktreeState(worktree).unfinished) return;
  using _lock = await waitForLock(`${worktree.path}.lock`, caller.signal);
  const { unfinished, setupMark, setupMade } = worktreeState(worktree);
  if (!unfinished) return;
  await endCutOffSetUp(worktree);
  const { setup, copy = [] } = setUp;
  if (setup || copy.length > 0 || hasIncludeFile(worktree.checkout)) {
    // A member whose session is older than the worktree may have worked here since a failed try.
    const failedBefore = setupMark === undefined && setupMade !== undefined;
    const before = failedBefore ? await listFiles(worktree) : [];
    const mark = markOfSetUp(caller, worktree);
    updateWorktreeState(worktree, { setupMark: mark });
    try {
      await copyFiles(worktree, setUp);
      if (setup) {
        await runSetup(setup, {
          dir: setUp.dir,
          mark,
          signal: caller.signal,
          policy: policyOf(worktree, setUp.dir),
        });
      }
    } finally {
      updateWorktreeState(worktree, {
        ...await madeBySetUp(worktree, before),
        setupMark: undefined,
      });
    }
  }
  updateWorktreeState(worktree, { unfinished: undefined });
}

/** Whether a commit that was brought in has other dependencies than set-up last installed. */
export async function needsSetUpAgain(worktree: Worktree, commit: string): Promise<boolean> {
  const { setUpFor = commit } = worktreeState(worktree);
  const changed = await entriesBetween(worktree, setUpFor, commit);
  return changed.some(({ path }) => DEPENDENCY_FILE.test(basename(path)));
}

/** Runs set-up in a worktree that has work in it. If it fails, the check is left to tell so. */
export async function setUpAgain(
  caller: Caller,
  worktree: Worktree,
  { setup, dir, commit }: { setup: string; dir: string; commit: string },
): Promise<void> {
  const mark = markOfSetUp(caller, worktree);
  updateWorktreeState(worktree, { setupMark: mark });
  const options = { dir, mark, signal: caller.signal, timeoutMs: SETUP_TIMEOUT_MS };
  const { exitCode } = await runShellCommand(setup, {
    ...options,
    policy: policyOf(worktree, dir),
  });
  updateWorktreeState(worktree, {
    setupMark: undefined,
    ...exitCode === 0 && { setUpFor: commit },
  });
}

/** Ends what is left of a set-up whose lmctl was killed. */
export async function endCutOffSetUp(worktree: Worktree): Promise<void> {
  const { setupMark } = worktreeState(worktree);
  if (setupMark !== undefined) await endProcesses({ mark: setupMark });
}

function markOfSetUp({ runtime }: Caller, { path }: Worktree): string {
  return `${runtime.liveness.owner}.setup-${checksum(path)}`;
}

function policyOf(worktree: Worktree, dir: string): Policy {
  return { ...workspacePolicy(worktree, { dir }), network: true };
}

async function runSetup(setup: string, options: ShellOptions): Promise<void> {
  const { dir } = options;
  const { exitCode, output, timedOut } = await runShellCommand(setup, {
    ...options,
    timeoutMs: SETUP_TIMEOUT_MS,
  });
  if (exitCode === 0) return;
  const how = timedOut
    ? `ran for more than ${formatDuration(SETUP_TIMEOUT_MS)}`
    : `exited with ${exitCode}`;
  // Most programs end with the cause, but `npm ci` begins with it and goes on with its manual.
  const lines = output.split("\n");
  const ends = lines.length > 25 ? [...lines.slice(0, 10), "…", ...lines.slice(-14)] : lines;
  const message = [`Set-up failed in ${dir}: \`${setup}\` ${how}`, ...ends].join("\n");
  throw new LmctlError("invalid", message.trim(), {
    hint: "correct setup= or what it needs, and try again",
    details: { setup: { command: setup, exitCode, output } },
  });
}

/** What differs from the commit, but for the member's own work among the files from `before`. */
async function madeBySetUp(worktree: Worktree, before: ListedFile[]): Promise<WorktreeState> {
  const { setupMade = [], setupChanged = [] } = worktreeState(worktree);
  const members = new Set(before.filter(({ state }) => state !== "clean").map(({ path }) => path))
    .difference(new Set([...setupMade, ...setupChanged.map(({ path }) => path)]));
  const files = (await listFiles(worktree)).filter(({ path }) => !members.has(path));
  const changes: SetupChange[] = [];
  for (const { path, state, entry } of files) {
    if (state !== "changed" || !entry || entry.startsWith(SUBMODULE_MODE)) continue;
    changes.push({ path, before: entry, after: await fingerprint(join(worktree.path, path)) });
  }
  // They are named one by one, so that what the member puts beside them is its work.
  const made = files.filter(({ state }) => state === "new").map(({ path }) => path);
  return { setupMade: made, setupChanged: changes };
}
