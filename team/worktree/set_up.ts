/** Makes a new worktree ready for work: it gets ignored files, and its set-up command runs. */
import { join } from "node:path";
import { checksum } from "../checksum.ts";
import { LmctlError } from "../error.ts";
import {
  fingerprint,
  listFiles,
  updateWorktreeState,
  waitForLock,
  type WorktreeState,
  worktreeState,
} from "../git/mod.ts";
import { endProcesses, runShellCommand } from "../process/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import type { Worktree } from "../store/mod.ts";
import { formatDuration } from "../time.ts";
import { copyFiles } from "./copy_files.ts";

export interface SetUp {
  /** The folder in the worktree where the member works. */
  dir: string;
  setup?: string;
  copy?: readonly string[];
}

const SETUP_TIMEOUT_MS = 30 * 60_000;

/** Sets a worktree up, unless that was done. After a failure or a crash it is done again. */
export async function setUpWorktree(
  caller: Caller,
  worktree: Worktree,
  setUp: SetUp,
): Promise<void> {
  if (!worktreeState(worktree).unfinished) return;
  using _lock = await waitForLock(`${worktree.path}.lock`, caller.signal);
  const { unfinished, setupMark } = worktreeState(worktree);
  if (!unfinished) return;
  if (setupMark !== undefined) await endProcesses({ mark: setupMark });
  const copied = await copyFiles(worktree, setUp);
  if (setUp.setup) await runSetup(caller, worktree, { ...setUp, setup: setUp.setup });
  const made = setUp.setup || copied > 0 ? await madeBySetUp(worktree) : {};
  updateWorktreeState(worktree, { ...made, unfinished: undefined, setupMark: undefined });
}

async function runSetup(
  { runtime, signal }: Caller,
  worktree: Worktree,
  { setup, dir }: { setup: string; dir: string },
): Promise<void> {
  const mark = `${runtime.liveness.owner}.setup-${checksum(worktree.path)}`;
  updateWorktreeState(worktree, { setupMark: mark });
  const { exitCode, output, timedOut } = await runShellCommand(setup, {
    dir,
    mark,
    signal,
    timeoutMs: SETUP_TIMEOUT_MS,
  });
  if (exitCode === 0) return;
  const how = timedOut
    ? `ran for more than ${formatDuration(SETUP_TIMEOUT_MS)}`
    : `exited with ${exitCode}`;
  const end = output.split("\n").slice(-20).join("\n");
  throw new LmctlError("invalid", `Set-up failed in ${dir}: \`${setup}\` ${how}\n${end}`.trim(), {
    hint: "correct setup= or what it needs, and try again",
    details: { setup: { command: setup, exitCode, output } },
  });
}

/** No member has worked here yet, so all that differs from the commit is set-up's. */
async function madeBySetUp(worktree: Worktree): Promise<WorktreeState> {
  const files = await listFiles(worktree);
  const made = files.filter(({ state }) => state === "new").map(({ path }) => path);
  return {
    // They are named one by one, so that what the member puts beside them is its work.
    setupMade: made,
    setupChanged: files.flatMap(({ path, state, entry }) =>
      state === "changed" && entry
        ? [{ path, before: entry, after: fingerprint(join(worktree.path, path)) }]
        : []
    ),
  };
}
