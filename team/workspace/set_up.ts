/** Makes a workspace ready for work: it gets ignored files, and its set-up command runs. */
import { basename, join, relative } from "node:path";
import { LmctlError, onDisk } from "../error.ts";
import { type ListedFile, listFiles, listTree, SUBMODULE_MODE } from "../base/git/mod.ts";
import {
  type RunningSetup,
  updateWorkspaceState,
  type WorkspaceState,
  workspaceState,
} from "../base/store/mod.ts";
import { endProcesses, runConfined, type ShellOptions } from "../programs/process/mod.ts";
import { confinedHint, type Policy } from "../programs/sandbox/mod.ts";
import { formatDuration } from "../time.ts";
import { sha256 } from "../sha256.ts";
import { isDependencyFile } from "./dependency_files.ts";
import { copyFiles, hasIncludeFile } from "./copy_files.ts";
import { coveringEntry, fingerprint, listIgnored } from "./left_out.ts";
import { finishMove } from "./move.ts";
import { makeFolders } from "./own_repository.ts";
import { policyOfSetUp, type SetUpLimits } from "./set_up_policy.ts";
import { takeSnapshot } from "./take_snapshot.ts";
import { lockWorkspace, type Workspace } from "./workspace.ts";

export interface SetUp extends SetUpLimits {
  /** The folder in the workspace where the agent works. It is made if it is missing. */
  dir: string;
  setup?: string;
  copy?: readonly string[];
  /** The owner in this process's liveness record, which the set-up's processes are marked with. */
  owner: string;
  signal: AbortSignal;
  /** Whether to run the set-up even if no manifest has changed. A failure is then an error. */
  again?: boolean;
}

export const SETUP_TIMEOUT_MS = 30 * 60_000;

/**
 * The first time, it copies files and runs the set-up, and a failure is an error. Later it runs the
 * set-up only if a manifest or lock file has changed since, and a failure is left to the check.
 */
export async function setUpWorkspace(workspace: Workspace, setUp: SetUp): Promise<void> {
  const { dir, setup, copy = [], owner, signal } = setUp;
  using _lock = await lockWorkspace(workspace, "setup", signal);
  await endCutOffSetUp(workspace);
  await recordSetUp(workspace);
  await finishMove(workspace);
  const { unfinished, setUpFor } = workspaceState(workspace);
  const isFirst = unfinished === "setup";
  if (isFirst) {
    onDisk(
      `create ${dir}`,
      () => makeFolders(workspace.path, `${relative(workspace.path, dir)}/.`),
    );
  }
  const hasWork = isFirst
    ? setup || copy.length > 0 || hasIncludeFile(workspace.checkout)
    : setup && (setUp.again || setUpFor !== await dependenciesOf(workspace));
  let succeeded = true;
  if (hasWork) {
    const options = { dir, mark: `${owner}.setup-${workspace.id.slice(-16)}`, signal };
    updateWorkspaceState(workspace, { runningSetup: await beforeSetUp(workspace, options.mark) });
    try {
      if (isFirst) await copyFiles(workspace, setUp);
      const failure = setup &&
        await runSetup(setup, {
          ...options,
          policy: await policyOfSetUp(workspace, { ...setUp, setup }),
        });
      if (failure && (isFirst || setUp.again)) throw failure;
      succeeded = !failure;
    } finally {
      await recordSetUp(workspace);
    }
  }
  if (!isFirst && !(hasWork && succeeded)) return;
  updateWorkspaceState(workspace, {
    unfinished: undefined,
    setUpFor: setup && await dependenciesOf(workspace),
  });
}

/** Ends what is left of a set-up whose lmctl was killed. */
export async function endCutOffSetUp(workspace: { path: string }): Promise<void> {
  const { runningSetup } = workspaceState(workspace);
  if (runningSetup) await endProcesses({ mark: runningSetup.mark });
}

/** A digest of the workspace's manifests and lock files. */
export async function dependenciesOf(workspace: Workspace): Promise<string> {
  const made = new Set(workspaceState(workspace).setupMade);
  const paths = (await listFiles(workspace)).map(({ path }) => path)
    .filter((path) => isDependencyFile(path) && !coveringEntry(made, path));
  return await sha256(JSON.stringify(await fingerprints(workspace, paths.sort())));
}

async function runSetup(
  setup: string,
  options: ShellOptions & { policy: Policy },
): Promise<LmctlError | undefined> {
  const { dir, policy } = options;
  // husky 8's `prepare` script fails the whole install where it may not write its hooks.
  const keepsHooks = policy.readOnly.some((path) => basename(path) === ".husky");
  const { exitCode, output, timedOut, toExpose } = await runConfined(setup, {
    ...options,
    env: keepsHooks ? { HUSKY: "0" } : undefined,
    timeoutMs: SETUP_TIMEOUT_MS,
  });
  if (exitCode === 0) return undefined;
  const how = timedOut
    ? `ran for more than ${formatDuration(SETUP_TIMEOUT_MS)}`
    : `exited with ${exitCode}`;
  // Most programs end with the cause, but `npm ci` begins with it and goes on with its manual.
  const lines = output.split("\n");
  const ends = lines.length > 25 ? [...lines.slice(0, 10), "…", ...lines.slice(-14)] : lines;
  const message = [`Set-up failed in ${dir}: \`${setup}\` ${how}`, ...ends].join("\n");
  return new LmctlError("invalid", message.trim(), {
    hint: `${confinedHint(toExpose)}correct setup= or what it needs, and try again`,
    details: { setup: { command: setup, exitCode, output } },
  });
}

/** An agent may have worked here already, and its work must not be taken for the set-up's. */
async function beforeSetUp(workspace: Workspace, mark: string): Promise<RunningSetup> {
  const [files, ignored] = await Promise.all([listFiles(workspace), listIgnored(workspace)]);
  const made = new Set(workspaceState(workspace).setupMade);
  const paths = files.filter(differs).map(({ path }) => path)
    .filter((path) => !coveringEntry(made, path));
  const tree = paths.length > 0
    ? (await takeSnapshot(workspace)).tree
    : workspaceState(workspace).head;
  return { mark, tree, changed: await fingerprints(workspace, paths), ignored };
}

/** Notes what a set-up has made and changed, whether it ended or was cut short. */
async function recordSetUp(workspace: Workspace): Promise<void> {
  const { runningSetup: before, setupMade = [], setupChanged = [] } = workspaceState(workspace);
  if (!before) return;
  const [files, ignored] = await Promise.all([listFiles(workspace), listIgnored(workspace)]);
  const earlier = new Map(before.changed);
  const known = new Set([...setupMade, ...before.ignored]);
  // They are named one by one, so that what the agent puts beside them is its work.
  const made = [...files.filter(({ state }) => state === "new").map(({ path }) => path), ...ignored]
    .filter((path) => !earlier.has(path) && !coveringEntry(known, path));
  const touched = files.filter((file) =>
    earlier.has(file.path) || (file.state === "changed" && differs(file))
  ).map(({ path }) => path);
  const changed = (await fingerprints(workspace, touched))
    .filter(([path, after]) => earlier.get(path) !== after);
  const changes: WorkspaceState["setupChanged"] = [];
  const entries = changed.length > 0 ? await listTree(workspace.checkout, before.tree) : undefined;
  for (const [path, after] of changed) {
    const entry = entries?.get(path);
    if (entry) changes.push({ path, before: `${entry.mode} ${entry.id}`, after });
  }
  updateWorkspaceState(workspace, {
    runningSetup: undefined,
    setupMade: [...setupMade, ...made],
    setupChanged: [...new Map([...setupChanged, ...changes].map((c) => [c.path, c])).values()],
  });
}

function differs({ state, entry }: ListedFile): boolean {
  return (state === "changed" || state === "new") && !entry?.startsWith(SUBMODULE_MODE);
}

async function fingerprints(workspace: Workspace, paths: string[]): Promise<[string, string][]> {
  const found: [string, string][] = [];
  for (const path of paths) found.push([path, await fingerprint(join(workspace.path, path))]);
  return found;
}
