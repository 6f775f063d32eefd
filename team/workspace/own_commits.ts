/** Brings a member's commits into the user's repository, where its branch then follows them. */
import { dirname, join } from "node:path";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import {
  branchTip,
  git,
  gitFailure,
  isAncestor,
  lfsFile,
  moveBranch,
  startGit,
} from "../base/git/mod.ts";
import { isGone, removePath } from "../base/platform/mod.ts";
import { updateWorkspaceState, workspaceState } from "../base/store/mod.ts";
import { hold } from "./held_refs.ts";
import { fingerprint } from "./left_out.ts";
import { ownFile, ownHead, ownRef } from "./own_repository.ts";
import { lockWorkspace, type Workspace } from "./workspace.ts";

/** Where a workspace's own repository stands. The user's repository has all of these commits. */
export interface Commits {
  /** If its HEAD has no commit, or the repository is broken, the last that lmctl saw. */
  head: string;
  /** Undefined if it is on no branch. */
  branch?: string;
  /** The commit that it is in the middle of merging. */
  merging?: string;
  /** The tip of the workspace's own branch, which the member may have moved off. */
  tip?: string;
}

/** It runs no git if the member has made no commit since the last time. */
export async function followCommits(workspace: Workspace): Promise<Commits> {
  using _lock = await lockWorkspace(workspace, "follow");
  const state = workspaceState(workspace);
  const had = new Set([...state.followed ?? [], state.base, state.head]);
  const bring = async (commit?: string): Promise<string | undefined> => {
    if (commit === undefined || had.has(commit)) return commit;
    if (!await importCommit(workspace, commit, [...had])) return undefined;
    had.add(commit);
    return commit;
  };
  const own = ownHead(workspace);
  const tip = await bring(ownRef(workspace, `refs/heads/${workspace.branch}`));
  const found = await bring(own.commit);
  const head = found ?? tip ?? state.followed?.[0] ?? state.head;
  const merging = await bring(ownRef(workspace, "MERGE_HEAD"));
  const followed = [...new Set([head, tip ?? head, merging ?? head])];
  if (followed.join() !== state.followed?.join()) updateWorkspaceState(workspace, { followed });
  if (workspace.mirror && tip !== undefined && tip !== state.mirrored) await mirror(workspace, tip);
  return { head, branch: own.branch ?? (found ? undefined : workspace.branch), merging, tip };
}

/** The branch stays where it is while the user has it checked out, or has commits of theirs on it. */
async function mirror(workspace: Workspace, to: string): Promise<void> {
  const { checkout, branch } = workspace;
  const from = await branchTip(checkout, branch);
  const isUsers = from !== undefined && from !== workspaceState(workspace).mirrored &&
    !await isAncestor(checkout, from, to);
  if (isUsers) return;
  try {
    if (from !== to) await moveBranch(checkout, branch, { from, to });
    updateWorkspaceState(workspace, { mirrored: to });
  } catch (thrown) {
    if (!(thrown instanceof LmctlError && thrown.kind === "invalid")) throw thrown;
  }
}

/**
 * Copies a commit's objects under the user's config. git names each by its content as it arrives,
 * so a forged one is missed afterwards. It gives false if the commit is broken.
 */
async function importCommit(workspace: Workspace, commit: string, had: string[]): Promise<boolean> {
  const { path, checkout, repository: { commonDir } } = workspace;
  const input = [commit, ...had.map((id) => `^${id}`), ""].join("\n");
  const env = {
    GIT_OBJECT_DIRECTORY: join(path, ".git/objects"),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, "objects")),
    // A partial clone would otherwise fetch what is missing, and into the agent's folder.
    GIT_ALLOW_PROTOCOL: "none",
  };
  const pack = ["pack-objects", "--quiet", "--revs", "--local", "--stdout", "--missing=allow-any"];
  const packer = startGit(checkout, [...pack, "--no-use-bitmap-index"], { env, input });
  const [unpacked] = await Promise.all([
    git(checkout, ["unpack-objects", "-q"], { input: packer.stdout }),
    ReadableStream.from([new TextEncoder().encode(input)]).pipeTo(packer.stdin).catch(() => {}),
    Array.fromAsync(packer.stderr),
    packer.status,
  ]);
  const failure = unpacked.ok ? undefined : gitFailure(checkout, "unpack-objects", unpacked);
  if (failure?.kind === "storage") throw failure;
  const verify = ["rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin"];
  const whole = input.replace(commit, `${commit}^{commit}`);
  if (!(await git(checkout, verify, { input: whole })).ok) return false;
  await importLargeFiles(workspace);
  await hold(workspace, commit);
  return true;
}

/** Copies what git-lfs has stored for the member's commits, if it is what its name says. */
async function importLargeFiles(workspace: Workspace, folder = "lfs/objects"): Promise<void> {
  const { path, repository } = workspace;
  const entries = ifExists(() => [...Deno.readDirSync(join(path, ".git", folder))]) ?? [];
  for (const { name, isDirectory } of entries) {
    if (isDirectory) await importLargeFiles(workspace, `${folder}/${name}`);
    const from = /^[0-9a-f]{64}$/.test(name) && ownFile(workspace, `${folder}/${name}`);
    const to = lfsFile(repository, name);
    if (!from || !isGone(to)) continue;
    const draft = `${to}.${crypto.randomUUID()}.tmp`;
    onDisk(`copy ${from}`, () => {
      Deno.mkdirSync(dirname(to), { recursive: true });
      Deno.copyFileSync(from, draft);
    });
    if ((await fingerprint(draft)).endsWith(` ${name}`)) await Deno.rename(draft, to);
    else removePath(draft);
  }
}
