/** Work inside a submodule or another repository in a worktree. A commit holds only a pointer. */
import { join, resolve } from "node:path";
import { ifExists, LmctlError } from "../../error.ts";
import type { Worktree } from "../store/mod.ts";
import { shellWord, someOf } from "../../words.ts";
import { git, gitFields, type GitOptions, gitOutput } from "./run_git.ts";
import { scratchFolder } from "./scratch.ts";
import { type Snapshot, snapshot } from "./snapshot.ts";

export interface InnerWork {
  path: string;
  /** A repository that is no submodule, or a submodule with changed files or unshared commits. */
  kind: "repository" | "files" | "commits";
  /** What differs in a submodule, with paths from the top of the worktree. */
  files: string[];
  patch: string;
}

/** The inner repositories of a snapshot whose work would be lost. The project has `base`. */
export async function innerWork(
  worktree: Worktree,
  { tree, repositories }: Snapshot,
  base: string,
): Promise<InnerWork[]> {
  if (repositories.length === 0) return [];
  const [now, before, declared] = await Promise.all([
    pointersIn(worktree, tree, { paths: repositories }),
    pointersIn(worktree, base, { paths: repositories }),
    git(worktree, ["config", "--file", ".gitmodules", "-z", "--get-regexp", "\\.path$"]),
  ]);
  const found: InnerWork[] = [];
  for (const path of repositories) {
    const commit = now.get(path);
    if (commit && (before.has(path) || declared.stdout.includes(`\n${path}\0`))) {
      found.push(...await submoduleWork(worktree, path, { commit, base: before.get(path) }));
    } else if (ifExists(() => Deno.lstatSync(join(worktree.path, path)).isDirectory)) {
      found.push({ path, kind: "repository", files: [], patch: "" });
    }
  }
  return found;
}

/** Names the first such work, with the way to save it. */
export function refuseInnerWork(worktree: Worktree, [work]: InnerWork[]): void {
  if (work === undefined) return;
  const folder = join(worktree.path, work.path);
  if (work.kind === "repository") {
    const forget = `git -C ${shellWord(worktree.path)} update-index --force-remove -- ` +
      shellWord(work.path);
    const message = `${folder}/ is a git repository of its own, so its files wouldn't be merged`;
    throw new LmctlError("invalid", message, {
      hint: `move its .git away, or have git ignore the folder; then run \`${forget}\``,
    });
  }
  const fetch = `git -C ${shellWord(join(worktree.checkout, work.path))} fetch ` +
    `${shellWord(folder)} HEAD:refs/heads/${worktree.branch}`;
  const [what, first] = work.kind === "files"
    ? [
      `changes that aren't committed there, in ${someOf(work.files)}`,
      "undo them, or commit them there and ",
    ]
    : ["commits that only this worktree has", ""];
  throw new LmctlError("invalid", `The submodule ${work.path} in ${worktree.path} has ${what}`, {
    hint: `a merge would lose that: ${first}bring them into your checkout with \`${fetch}\``,
  });
}

async function pointersIn(
  worktree: Worktree,
  tree: string,
  { paths, env }: { paths: string[]; env?: GitOptions["env"] },
): Promise<Map<string, string>> {
  const args = ["--literal-pathspecs", "ls-tree", "-z", tree, "--", ...paths];
  const entries = (await gitOutput(worktree, args, { env })).matchAll(
    /160000 commit (\w+)\t([^\0]+)\0/g,
  );
  return new Map([...entries].map(([, commit, path]) => [path, commit]));
}

/**
 * The member can write a submodule's config, and filters there would run outside its sandbox. So
 * the files are read under the outer repository's config, with only the objects borrowed.
 */
async function submoduleWork(
  worktree: Worktree,
  path: string,
  { commit, base }: { commit: string; base?: string },
): Promise<InnerWork[]> {
  const inner = { ...worktree, path: join(worktree.path, path) };
  if (!ifExists(() => [...Deno.readDirSync(inner.path)].length)) return [];
  using objects = scratchFolder();
  const gitDir = gitDirIn(inner.path);
  const env = {
    GIT_OBJECT_DIRECTORY: objects.path,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: gitDir && JSON.stringify(join(gitDir, "objects")),
  };
  const taken = await snapshot(inner, { index: join(gitDir ?? objects.path, "index"), env });
  const empty = await gitOutput(inner, ["hash-object", "-t", "tree", "--stdin"], { input: "" });
  const head = gitDir ? commit : empty;
  const diff = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv"];
  const changed = await gitFields(inner, [...diff, "--name-only", "-z", head, taken.tree], { env });
  const files = [...new Set([...changed, ...await nestedWork(inner, taken, env)])];
  const unshared = gitDir !== undefined && head !== base && !await isShared(worktree, path, head);
  if (files.length === 0 && !unshared) return [];
  const prefixes = [`--src-prefix=a/${path}/`, `--dst-prefix=b/${path}/`];
  const since = gitDir ? base ?? head : empty;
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
  inner: Worktree,
  { tree, repositories }: Snapshot,
  env: GitOptions["env"],
): Promise<string[]> {
  if (repositories.length === 0) return [];
  const pointers = await pointersIn(inner, tree, { paths: repositories, env });
  const found: string[] = [];
  for (const path of repositories) {
    const commit = pointers.get(path);
    if (!commit || (await submoduleWork(inner, path, { commit, base: commit })).length > 0) {
      found.push(path);
    }
  }
  return found;
}

/** Whether the user's own copy of the submodule has a commit, or it was pushed somewhere. */
async function isShared(worktree: Worktree, path: string, commit: string): Promise<boolean> {
  const own = join(worktree.checkout, path);
  if (gitDirIn(own) && (await git(own, ["cat-file", "-e", commit])).ok) return true;
  // With no protocol allowed, the member's config can't have git start a program to fetch.
  const env = { GIT_ALLOW_PROTOCOL: "none" };
  const args = ["rev-list", "-1", commit, "--not", "--remotes"];
  const unpushed = await git(join(worktree.path, path), args, { env });
  return unpushed.ok && unpushed.stdout === "";
}

/** Where the repository that has its top in a folder keeps its data, if there is one. */
export function gitDirIn(folder: string): string | undefined {
  const entry = join(folder, ".git");
  const found = ifExists(() => Deno.statSync(entry));
  if (!found?.isFile) return found && entry;
  return resolve(folder, Deno.readTextFileSync(entry).replace(/^gitdir: |\n$/g, ""));
}
