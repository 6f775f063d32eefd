/** Work inside a submodule or another repository in a workspace. A commit holds only a pointer. */
import { join, relative } from "node:path";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import {
  copyIndex,
  git,
  gitDirIn,
  gitFields,
  type GitOptions,
  gitOutput,
  listFiles,
  scratchFolder,
  type Snapshot,
  treeOfFiles,
} from "../base/git/mod.ts";
import { entryAt, isFolder, plainFileText } from "../base/platform/mod.ts";
import { privatePath } from "../base/store/mod.ts";
import { shellWord, someOf } from "../words.ts";
import { sha256 } from "../sha256.ts";
import { parseRefs } from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

export interface InnerWork {
  path: string;
  /** A repository that is no submodule, or a submodule with changed files or unshared commits. */
  kind: "repository" | "files" | "commits";
  /** What differs in a submodule, with paths from the top of the workspace. */
  files: string[];
  patch: string;
}

/** The inner repositories of a snapshot whose work would be lost. The project has `base`. */
export async function innerWork(
  workspace: Workspace,
  { tree, repositories }: Snapshot,
  base: string,
): Promise<InnerWork[]> {
  if (repositories.length === 0) return [];
  const [now, before, declared] = await Promise.all([
    pointersIn(workspace, tree, { paths: repositories }),
    pointersIn(workspace, base, { paths: repositories }),
    declaredSubmodules(workspace),
  ]);
  const found: InnerWork[] = [];
  for (const path of repositories) {
    const commit = now.get(path);
    if (commit && (before.has(path) || declared.has(path))) {
      found.push(...await submoduleWork(workspace, path, { commit, base: before.get(path) }));
    } else if (entryAt(join(workspace.path, path))?.isDirectory) {
      found.push({ path, kind: "repository", files: [], patch: "" });
    }
  }
  return found;
}

/** The paths that the workspace's `.gitmodules` names. */
export async function declaredSubmodules(workspace: Workspace): Promise<Set<string>> {
  if (!entryAt(join(workspace.path, ".gitmodules"))?.isFile) return new Set();
  const read = ["config", "--file", ".gitmodules", "-z", "--get-regexp", "\\.path$"];
  const { stdout } = await git(workspace, read);
  return new Set(stdout.split("\0").map((field) => field.slice(field.indexOf("\n") + 1)));
}

/** The error that names the first such work, with the way to save it. */
export function innerWorkError(workspace: Workspace, [work]: InnerWork[]): LmctlError | undefined {
  if (work === undefined) return undefined;
  const folder = join(workspace.path, work.path);
  if (work.kind === "repository") {
    const forget = `git -C ${shellWord(workspace.path)} update-index --force-remove -- ` +
      shellWord(work.path);
    const message = `${folder}/ is a git repository of its own, so its files wouldn't be merged`;
    return new LmctlError("invalid", message, {
      hint: `move its .git away, or have git ignore the folder; then run \`${forget}\``,
    });
  }
  const fetch = `git -C ${shellWord(join(workspace.checkout, work.path))} fetch ` +
    `${shellWord(folder)} HEAD:refs/heads/${workspace.branch}`;
  const [what, first] = work.kind === "files"
    ? [
      `changes that aren't committed there, in ${someOf(work.files)}`,
      "undo them, or commit them there and ",
    ]
    : ["commits that only this worktree has", ""];
  return new LmctlError("invalid", `The submodule ${work.path} in ${workspace.path} has ${what}`, {
    hint: `a merge would lose that: ${first}bring them into your checkout with \`${fetch}\``,
  });
}

async function pointersIn(
  workspace: Workspace,
  tree: string,
  { paths, env }: { paths: string[]; env?: GitOptions["env"] },
): Promise<Map<string, string>> {
  const args = ["--literal-pathspecs", "ls-tree", "-z", tree, "--", ...paths];
  const entries = (await gitOutput(workspace, args, { env })).matchAll(
    /160000 commit (\w+)\t([^\0]+)\0/g,
  );
  return new Map([...entries].map(([, commit, path]) => [path, commit]));
}

/**
 * The agent can write a submodule's config, and filters there would run outside its sandbox. So the
 * files are read under the user's config, with only the objects borrowed.
 */
async function submoduleWork(
  workspace: Workspace,
  path: string,
  { commit, base, top = workspace }: { commit: string; base?: string; top?: Workspace },
): Promise<InnerWork[]> {
  const folder = join(workspace.path, path);
  const inner = { ...workspace, path: folder };
  if (!ifExists(() => [...Deno.readDirSync(folder)].length)) return [];
  using scratch = scratchFolder();
  const gitDir = gitDirIn(folder);
  const env = {
    GIT_INDEX_FILE: join(scratch.path, "index"),
    GIT_OBJECT_DIRECTORY: scratch.path,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: gitDir && JSON.stringify(join(gitDir, "objects")),
    // In a partial clone, git would ask the user's remote for the submodule's objects.
    GIT_ALLOW_PROTOCOL: "none",
  };
  if (gitDir) await readSubmoduleIndex(inner, commit, { env, top });
  const taken = await treeOfFiles(inner, await listFiles(inner, env), { env, sparse: false });
  const head = gitDir
    ? commit
    : await gitOutput(inner, ["hash-object", "-t", "tree", "--stdin"], { input: "" });
  const diff = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv"];
  const changed = await gitFields(inner, [...diff, "--name-only", "-z", head, taken.tree], { env });
  const files = [...new Set([...changed, ...await nestedWork(inner, taken, { env, top })])];
  const unshared = gitDir !== undefined && head !== base &&
    !await isShared(join(top.checkout, relative(top.path, folder)), { inner, gitDir, commit, env });
  if (files.length === 0 && !unshared) return [];
  const prefixes = [`--src-prefix=a/${path}/`, `--dst-prefix=b/${path}/`];
  const since = (gitDir && base) ?? head;
  const patch = await git(inner, [...diff, "--patch", ...prefixes, since, taken.tree], { env });
  return [{
    path,
    kind: files.length > 0 ? "files" : "commits",
    files: files.map((file) => `${path}/${file}`),
    patch: patch.stdout.replace(/\n$/, ""),
  }];
}

/** The repositories inside a submodule that hold work of their own. */
async function nestedWork(
  inner: Workspace,
  { tree, repositories }: Snapshot,
  { env, top }: { env: GitOptions["env"]; top: Workspace },
): Promise<string[]> {
  if (repositories.length === 0) return [];
  const pointers = await pointersIn(inner, tree, { paths: repositories, env });
  const found: string[] = [];
  for (const path of repositories) {
    const commit = pointers.get(path);
    if (!commit || (await submoduleWork(inner, path, { commit, base: commit, top })).length > 0) {
      found.push(path);
    }
  }
  return found;
}

/** Reads a commit into a new index. A copy is kept, so that git needn't read each file each time. */
async function readSubmoduleIndex(
  inner: Workspace,
  commit: string,
  { env, top }: { env: GitOptions["env"] & { GIT_INDEX_FILE: string }; top: Workspace },
): Promise<void> {
  const kept = privatePath(top, `index-${await sha256(inner.path)}`);
  copyIndex(kept, env.GIT_INDEX_FILE);
  await gitOutput(inner, ["read-tree", "--reset", "-i", commit], { env });
  await git(inner, ["update-index", "-q", "--ignore-submodules", "--refresh"], { env });
  const draft = `${env.GIT_INDEX_FILE}.kept`;
  copyIndex(env.GIT_INDEX_FILE, draft);
  onDisk(`write ${kept}`, () => Deno.renameSync(draft, kept));
}

/** Whether the user's `own` copy of the submodule has a commit, or it was pushed somewhere. */
async function isShared(
  own: string,
  { inner, gitDir, commit, env }: {
    inner: Workspace;
    gitDir: string;
    commit: string;
    env: GitOptions["env"];
  },
): Promise<boolean> {
  if (gitDirIn(own) && (await git(own, ["cat-file", "-e", commit])).ok) return true;
  const packed = [...parseRefs(plainFileText(join(gitDir, "packed-refs")))]
    .flatMap(([ref, id]) => ref.startsWith("refs/remotes/") ? [id] : []);
  const pushed = [...packed, ...looseRefs(join(gitDir, "refs/remotes"))];
  const input = [commit, ...pushed.map((id) => `^${id}`), ""].join("\n");
  const unpushed = await git(inner, ["rev-list", "-1", "--stdin"], { env, input });
  return unpushed.ok && unpushed.stdout === "";
}

function looseRefs(folder: string): string[] {
  return (isFolder(folder) ? [...Deno.readDirSync(folder)] : []).flatMap(({ name, isDirectory }) =>
    isDirectory
      ? looseRefs(join(folder, name))
      : plainFileText(join(folder, name))?.match(/^[0-9a-f]{40,64}$/m) ?? []
  );
}
