/**
 * All that lmctl knows of a workspace. It is a file beside the folder, so that the agent can't
 * change it and it outlives the store.
 */
import { join } from "node:path";
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { replaceFile } from "../platform/mod.ts";

export interface WorkspaceState {
  /** Names its refs in the user's repository. */
  id: string;
  /** The top of the user's checkout. */
  checkout: string;
  branch: string;
  /** Whether the user's repository has that branch too. */
  mirror: boolean;
  /** The commit that it started from, or that was last brought into it. */
  base: string;
  /** The commit that lmctl's index was read from. */
  head: string;
  /** The step of making it that hasn't finished. */
  unfinished?: "checkout" | "setup";
  /** The next step of taking it over from an earlier release. */
  takeover?: "copy" | "unlink";
  /** Whose it was when a session last started in it. A task's has none. */
  owner?: { team: string; alias: string };
  /** Whether its branch in the user's repository goes with it. An earlier release's task had one. */
  ownsBranch?: boolean;
  /** Tells whether the agent's index is still the copy that lmctl gave it. */
  indexStamp?: string;
  /** The agent's commits that were last brought into the user's repository. */
  followed?: string[];
  /** Whether it was made from a sparse checkout. */
  sparse?: boolean;
  /** Where lmctl last put the mirrored branch. */
  mirrored?: string;
  /** A set-up that is running, or was cut short. */
  runningSetup?: RunningSetup;
  /** The fingerprints of its manifests and lock files when set-up last ran, as one digest. */
  setUpFor?: string;
  /** The untracked files that set-up made or copied. A folder that git ignored ends in a slash. */
  setupMade?: string[];
  setupChanged?: ChangeBySetup[];
  /** A change of its files and its HEAD that has begun. */
  pendingMove?: Move;
  /** Whether it was kept when its task was dropped, for work that no commit can hold. */
  holdsWork?: boolean;
  /** The files that conflicted in the last sync. */
  conflicts?: string[];
  /** The tree that the last sync left, until the agent has been told of its conflicts. */
  untoldTree?: string;
}

export interface RunningSetup {
  /** The mark of its processes. */
  mark: string;
  /** The work that was there before it, as a tree. */
  tree: string;
  /** The fingerprint of each file that differed from the index then. */
  changed: [path: string, fingerprint: string][];
  ignored: string[];
}

/** A file of the project's or the agent's that set-up changed, such as a lock file. */
export interface ChangeBySetup {
  path: string;
  /** Its mode and object id in git, from before. */
  before: string;
  /** The fingerprint of what set-up left. */
  after: string;
}

export interface Move {
  /** The new base. */
  commit: string;
  /** The workspace's files before and after, as trees. */
  from: string;
  to: string;
  /** The workspace's HEAD before and after. */
  oldHead: string;
  head: string;
  /** Whether a merge of `commit` stays open, because commits conflict. */
  open: boolean;
  conflicts: string[];
}

/** A path in the folder that lmctl keeps beside a workspace. */
export function privatePath({ path }: { path: string }, ...parts: string[]): string {
  return join(`${path}.lmctl`, ...parts);
}

export function findWorkspaceState(path: string): WorkspaceState | undefined {
  const file = privatePath({ path }, "state.json");
  return onDisk(`read ${file}`, () => ifExists(() => JSON.parse(Deno.readTextFileSync(file))));
}

export function workspaceState({ path }: { path: string }): WorkspaceState {
  const state = findWorkspaceState(path);
  if (state) return state;
  throw new LmctlError("invalid", `The worktree ${path} was removed meanwhile`);
}

export function saveWorkspaceState(path: string, state: WorkspaceState): void {
  replaceFile(privatePath({ path }, "state.json"), JSON.stringify(state), 0o600);
}

export function updateWorkspaceState(
  workspace: { path: string },
  changes: Partial<WorkspaceState>,
): void {
  // Anyone may look at a workspace while another process works on it, and looking notes commits.
  using _lock = onDisk(`write in ${privatePath(workspace)}`, () => {
    const file = Deno.openSync(privatePath(workspace, "state.lock"), { create: true, write: true });
    file.lockSync(true);
    return file;
  });
  saveWorkspaceState(workspace.path, { ...workspaceState(workspace), ...changes });
}
