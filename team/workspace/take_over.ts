/**
 * Turns a linked worktree of an earlier release into a workspace. No file of the agent's changes,
 * and git's record of the worktree goes last, so each step can be repeated after a crash.
 */
import { dirname, join, relative, resolve } from "node:path";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import {
  branchTip,
  copyIndex,
  git,
  gitOutput,
  listIndex,
  mergeBase,
  scratchFolder,
  updateIndex,
} from "../base/git/mod.ts";
import { isGone, isWithin, realPath, removePath, replaceFile } from "../base/platform/mod.ts";
import {
  findLinkedWorktree,
  findWorkspaceState,
  gitRecordOf,
  type LinkedWorktree,
  pathIn,
  saveWorkspaceState,
  updateWorkspaceState,
  type WorkspaceState,
  workspaceState,
} from "../base/store/mod.ts";
import { endProcesses } from "../programs/process/mod.ts";
import { furnish } from "./furnish.ts";
import { hold, holdIfThere } from "./held_refs.ts";
import { listIgnored } from "./left_out.ts";
import { handOverIndex, readIndex } from "./own_index.ts";
import { ownRef, setOwnHead, writeOwnFile } from "./own_repository.ts";
import { dependenciesOf } from "./set_up.ts";
import { shareRefs } from "./shared_refs.ts";
import { lockWorkspace, newId, type Workspace, workspaceOf } from "./workspace.ts";

/** The parts of git's record that tie it to the user's repository. All others are the agent's. */
const LINKS = /^(HEAD|commondir|gitdir|locked|config\.worktree|reftable|refs|logs|info|.*\.lock)$/;

/** Gives the state of the workspace at a path, once nothing is left of a linked worktree there. */
export async function takeOver(
  path: string,
  known?: LinkedWorktree,
): Promise<WorkspaceState | undefined> {
  const found = findWorkspaceState(path);
  const linked = found ? undefined : known ?? findLinkedWorktree(path);
  if (!linked && !found?.takeover) return found;
  using _lock = await lockWorkspace({ path }, "takeover");
  if (linked && !findWorkspaceState(path)) saveWorkspaceState(path, await stateOf(path, linked));
  const state = workspaceState({ path });
  const workspace = await workspaceOf(path, state);
  const record = gitRecordOf(workspace.repository.commonDir, path);
  if (state.takeover === "copy") {
    if (state.unfinished !== "checkout" && !isGone(path)) await copyRecord(workspace, record);
    updateWorkspaceState(workspace, { takeover: "unlink" });
  }
  for (const old of [record ?? [], `${path}.json`, `${path}.lock`].flat()) removePath(old);
  updateWorkspaceState(workspace, { takeover: undefined });
  return workspaceState(workspace);
}

async function stateOf(path: string, linked: LinkedWorktree): Promise<WorkspaceState> {
  const { checkout, branch, unfinished, setupMade, setupChanged, conflicts, untoldTree } = linked;
  if (linked.setupMark) await endProcesses({ mark: linked.setupMark });
  const mirror = linked.setUpFor === undefined;
  const tip = await branchTip(checkout, branch);
  const head = tip ?? await gitOutput(checkout, ["rev-parse", "HEAD"]);
  // The user's HEAD may be a branch with no commit yet.
  const base = linked.base ??
    (mirror ? await mergeBase(checkout, ["HEAD", head]).catch(() => head) : head) ?? head;
  let pendingMove = linked.pendingSync;
  if (pendingMove && !mirror) {
    const commit = await realCommit(checkout, pendingMove.commit);
    pendingMove = { ...pendingMove, commit, head: commit, open: false };
  }
  return {
    ...{ id: newId(path), checkout, branch, mirror, head, takeover: "copy", ownsBranch: true },
    ...{ unfinished, setupMade, setupChanged, conflicts, untoldTree, pendingMove },
    base: mirror ? base : await realCommit(checkout, base),
    mirrored: tip,
  };
}

/** To follow a branch that was rewound, a task was synced with a stand-in for the branch's tip. */
async function realCommit(checkout: string, commit: string): Promise<string> {
  const show = ["log", "-1", "--no-show-signature", "--format=%ae %s %P", commit];
  const { stdout } = await git(checkout, show);
  return stdout.match(/^lmctl@localhost Work in progress (\w+) \w+$/m)?.[1] ?? commit;
}

/** Gives the folder a repository of its own, with the HEAD, index and open merge that it had. */
async function copyRecord(workspace: Workspace, record: string | undefined): Promise<void> {
  const { path, checkout, branch, mirror } = workspace;
  const { mirrored: tip, base, pendingMove: move, setupMade = [] } = workspaceState(workspace);
  const ask = async (...args: string[]): Promise<string | undefined> => {
    if (!record) return undefined;
    const name = `${relative(dirname(dirname(record)), record)}/HEAD`;
    return (await git(checkout, [...args, name])).stdout.trim() || undefined;
  };
  const commit = await ask("rev-parse", "--quiet", "--verify") ?? tip;
  if (commit === undefined) {
    throw new LmctlError("invalid", `Cannot take up the worktree ${path}: ${branch} is gone`, {
      hint: "copy what you need from it, remove the folder, and try again",
    });
  }
  const on = record ? (await ask("symbolic-ref", "--quiet"))?.replace("refs/heads/", "") : branch;
  for (const object of [base, commit, tip, move?.commit, move?.from, move?.to, move?.head]) {
    if (object) await holdIfThere(workspace, object);
  }
  const patterns = record &&
    ifExists(() => Deno.readTextFileSync(join(record, "info/sparse-checkout")));
  const userPatterns = join(workspace.repository.gitDir, "info/sparse-checkout");
  const sparse = record ? patterns !== undefined : !isGone(userPatterns);
  updateWorkspaceState(workspace, { head: commit, sparse });
  furnish(workspace);
  if (patterns) writeOwnFile(workspace, "info/sparse-checkout", patterns);
  if (tip) writeOwnFile(workspace, `refs/heads/${branch}`, `${tip}\n`);
  setOwnHead(workspace, { branch: on, commit, quit: false });
  await shareRefs(workspace);
  await readIndex(workspace, commit, commit);
  const indexStamp = handOverIndex(workspace);
  if (record) await copyAgentsParts(workspace, record);
  // It wasn't recorded which ignored files set-up made. The user's checkout has most of them too.
  const ignored = (await listIgnored(workspace)).filter((name) => !isGone(join(checkout, name)));
  updateWorkspaceState(workspace, {
    indexStamp,
    setupMade: [...new Set([...setupMade, ...ignored])],
    setUpFor: mirror ? await dependenciesOf(workspace) : undefined,
  });
}

async function copyAgentsParts(workspace: Workspace, record: string): Promise<void> {
  const own = join(workspace.path, ".git");
  const { cpSync } = await import("node:fs");
  onDisk(`copy ${record}`, () => {
    for (const { name, isSymlink } of Deno.readDirSync(record)) {
      if (LINKS.test(name) || isSymlink || name === "index") continue;
      cpSync(join(record, name), join(own, name), { recursive: true });
    }
    relinkSubmodules(workspace, record, "modules");
  });
  const index = join(record, "index");
  if (!isGone(index)) {
    writeOwnFile(workspace, "index", (draft) => copyIndex(index, draft));
    await holdStaged(workspace, index);
  }
  const merging = ownRef(workspace, "MERGE_HEAD");
  if (merging) await holdIfThere(workspace, merging);
}

/** What was staged is among the user's objects, and only git's record kept it from `git gc`. */
async function holdStaged(workspace: Workspace, index: string): Promise<void> {
  const files = await listIndex(workspace, { GIT_INDEX_FILE: index }).catch(() => []);
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  const lines = files.map(({ entry, bytes }) => `${entry}\t${bytes}`);
  await updateIndex(workspace, ["--index-info"], { lines, env });
  await hold(workspace, await gitOutput(workspace, ["write-tree", "--missing-ok"], { env }));
}

/** `git submodule update` keeps a submodule's repository inside the record, and links the two. */
function relinkSubmodules(workspace: Workspace, record: string, name: string): void {
  const [from, to] = [join(record, name), join(workspace.path, ".git", name)];
  const config = ifExists(() => Deno.readTextFileSync(join(from, "config")));
  const line = /^(\s*worktree = )(.+)$/m;
  const named = config?.match(line)?.[2].replace(/^"|"$/g, "");
  const folder = named && realPath(resolve(from, named));
  if (config && folder && isWithin(folder, workspace.path)) {
    const back = JSON.stringify(relative(to, folder));
    writeOwnFile(workspace, `${name}/config`, config.replace(line, (_, key) => `${key}${back}`));
    const link = join(folder, ".git");
    if (pathIn(link) === from) replaceFile(link, `gitdir: ${relative(folder, to)}\n`, 0o644);
  }
  const below = config === undefined ? name : `${name}/modules`;
  for (const entry of ifExists(() => [...Deno.readDirSync(join(record, below))]) ?? []) {
    if (entry.isDirectory) relinkSubmodules(workspace, record, `${below}/${entry.name}`);
  }
}
