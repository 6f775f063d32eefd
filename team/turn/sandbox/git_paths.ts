/** Which parts of a repository a member gets. git also runs outside the sandbox, under its config. */
import { basename, dirname, join, resolve } from "node:path";
import { expandHome, isWithin, plainFileText, realPath } from "../../base/platform/mod.ts";
import { look } from "../../programs/sandbox/mod.ts";

export interface Repository {
  /** The top of its files. */
  top: string;
  /** Where its index and HEAD are, and where its objects, refs and config are. Mostly both `.git`. */
  gitDir: string;
  commonDir: string;
}

export interface Paths {
  writable: string[];
  readOnly: string[];
}

/** What a commit in the user's repository leaves alone, if it is there. */
const UNTOUCHED = [
  ...["packed-refs", "refs", "info", "objects/info", "worktrees", "shallow", "description"],
  ...["remotes", "branches"],
];

/** The repository that a folder is in. One that holds the whole home, for dotfiles, doesn't count. */
export function repositoryAround(dir: string): Repository | undefined {
  const home = Deno.env.get("HOME");
  if (dirname(dir) === dir || (home && isWithin(realPath(home), dir))) return undefined;
  const dotGit = join(dir, ".git");
  const info = look(dotGit);
  if (info?.isDirectory && look(join(dotGit, "HEAD"))) {
    return { top: dir, gitDir: dotGit, commonDir: dotGit };
  }
  if (!info?.isFile) return repositoryAround(dirname(dir));
  // An agent may have written this pointer, so the folder that it names must point back.
  const gitDir = realPath(resolve(dir, trimmedText(dotGit).replace(/^gitdir: /, "")));
  const isLinked = basename(dirname(gitDir)) === "worktrees" &&
    realPath(resolve(gitDir, trimmedText(join(gitDir, "gitdir")))) === dotGit;
  if (isLinked) return { top: dir, gitDir, commonDir: dirname(dirname(gitDir)) };
  const isSubmodule = realPath(resolve(gitDir, settingOf(gitDir, "worktree") ?? ".")) === dir;
  return isSubmodule ? { top: dir, gitDir, commonDir: gitDir } : undefined;
}

/** A repository of the member's own: it gets all but what makes git run a program. */
export function ownRepository(repository: Repository): Paths {
  return { writable: [repository.gitDir], readOnly: programsOf(repository) };
}

/** The user's repository: the member gets none of it, or what a commit on its branch writes. */
export function usersRepository(repository: Repository, mayCommit: boolean): Paths {
  const { top, gitDir, commonDir } = repository;
  if (!mayCommit) {
    const named = [...hooksOf(repository), ...includedBy(join(commonDir, "config"))];
    return { writable: [], readOnly: [join(top, ".git"), ...named] };
  }
  const branch = /^ref: (refs\/heads\/.+)/.exec(trimmedText(join(gitDir, "HEAD")))?.[1];
  // git writes a lock file beside the branch, so that folder is open, but not the branches in it.
  const own = branch && join(commonDir, branch);
  const folder = own && [dirname(own), join(commonDir, "refs/heads")].find(look);
  const others = folder ? namesIn(folder).filter((path) => !isWithin(own, path)) : [];
  const kept = [
    ...UNTOUCHED.map((name) => join(commonDir, name)),
    ...branch ? [join(gitDir, "HEAD")] : [],
    ...gitDir === join(top, ".git") ? [] : [join(top, ".git"), join(gitDir, "gitdir")],
  ].filter((path) => look(path) && !isWithin(gitDir, path));
  return {
    writable: [
      gitDir,
      join(commonDir, "objects"),
      join(commonDir, "logs"),
      ...folder ? [folder] : [],
    ],
    readOnly: [...programsOf(repository), ...kept, ...others.filter((p) => !p.endsWith(".lock"))],
  };
}

/** Whether a remote in its config is a folder on this machine. */
export function hasLocalRemote({ commonDir }: Repository): boolean {
  const urls = trimmedText(join(commonDir, "config")).matchAll(/^\s*(?:push)?url\s*=\s*"?(.*)/gim);
  return [...urls].some(([, url]) => /^(file:|\/(?!dev\/null\/)|[^/:][^:]*$)/.test(url));
}

/** Where git finds programs to run. `commondir` would make it take all these from elsewhere. */
function programsOf(repository: Repository): string[] {
  const { gitDir, commonDir } = repository;
  const hasOwnConfig = settingOf(commonDir, "worktreeConfig") !== undefined;
  return [
    ...[join(commonDir, "config"), join(commonDir, "hooks"), join(gitDir, "commondir")],
    ...hasOwnConfig ? [join(gitDir, "config.worktree")] : [],
    ...[join(gitDir, "modules")].filter(look),
    ...hooksOf(repository),
    ...includedBy(join(commonDir, "config")),
  ];
}

/** Some projects keep a part of git's config among their files. A placeholder there would break git. */
function includedBy(config: string, seen: readonly string[] = []): string[] {
  const lines = trimmedText(config).matchAll(
    /^\s*(?:\[include.*\]\s*)?path\s*=\s*"?(.*?)"?\s*$/gim,
  );
  return [...lines].map(([, path]) => resolve(dirname(config), expandHome(path)))
    .filter((path) => look(path)?.isFile && !seen.includes(path))
    .flatMap((path) => [path, ...includedBy(path, [...seen, path])]);
}

/** The hooks that lie among the files. husky's `_` only starts those in the folder above it. */
function hooksOf({ top, commonDir }: Repository): string[] {
  const named = settingOf(commonDir, "hooksPath");
  if (!named) return [];
  const folder = resolve(top, expandHome(named));
  return [basename(folder) === "_" ? dirname(folder) : folder].filter((path) => path !== top);
}

/** A simple value in a repository's own config. Asking git would slow down every turn. */
function settingOf(gitDir: string, key: string): string | undefined {
  const lines = new RegExp(`^\\s*${key}\\s*=\\s*"?(.*?)"?\\s*$`, "gim");
  return [...trimmedText(join(gitDir, "config")).matchAll(lines)].at(-1)?.[1];
}

function namesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].map(({ name }) => join(folder, name)).sort();
}

/** The trimmed text of a plain file. It is empty if that can't be read. */
export function trimmedText(path: string): string {
  try {
    return plainFileText(path)?.trim() ?? "";
  } catch {
    return "";
  }
}
