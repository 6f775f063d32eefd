/** Finds the hooks that `git commit` would run, and puts them into a checkout. */
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { ifExists } from "../../error.ts";
import { type TreeFiles } from "../../base/git/mod.ts";
import { entryAt, isWithin, realPath, removeFolderNow } from "../../base/platform/mod.ts";
import { makeFolders } from "../../workspace/mod.ts";
import { DEFAULT_HOOKS_PATH, type Source } from "./source.ts";

const HOOK_NAMES = ["pre-commit", "commit-msg"] as const;
export type HookName = typeof HOOK_NAMES[number];

/** A file that the base doesn't track. A link's target is from the top, or is absolute. */
type HookFile = { bytes: Uint8Array; mode: number } | { link: string };

export interface Hooks {
  names: HookName[];
  /** The folder that git finds them in: from the top of a checkout, or absolute if it is outside. */
  hooksPath: string;
  /** The folders and files in the repository that belong to them. */
  places: string[];
  files: Map<string, HookFile>;
  /** What the user keeps of them outside the checkout's files, which the sandbox must show. */
  outside?: string[];
}

/** Reads the hooks of a repository. `baseFiles` is only called if there may be any. */
export async function findHooks(
  source: Pick<Source, "checkout" | "commonDir" | "hooksPath">,
  baseFiles: () => Promise<TreeFiles>,
): Promise<Hooks | undefined> {
  const [top, commonDir] = [realPath(source.checkout), realPath(source.commonDir)];
  const from = realPath(resolve(top, source.hooksPath ?? join(commonDir, "hooks")));
  const isInGit = isWithin(from, commonDir);
  const isInTree = !isInGit && isWithin(from, top);
  if (!isInTree && !HOOK_NAMES.some((name) => isExecutable(join(from, name)))) return undefined;
  const hooksPath = isInGit ? DEFAULT_HOOKS_PATH : isInTree ? relative(top, from) || "." : from;
  const tracked = await baseFiles();
  // husky makes a stub for every hook, which runs the file of that name one folder up, if any.
  const isHusky = isInTree && basename(from) === "_" && isFile(join(from, "h"));
  const root = isHusky ? dirname(hooksPath) : hooksPath;
  const names = HOOK_NAMES.filter((name) =>
    (isExecutable(join(from, name)) ||
      /^1(00755|20000)$/.test(tracked.get(join(hooksPath, name))?.mode ?? "")) &&
    (!isHusky || tracked.has(join(root, name)) || isFile(join(top, root, name)))
  );
  if (names.length === 0) return undefined;
  const hooks: Hooks = { names, hooksPath, places: [], files: new Map() };
  if (!isInGit && !isInTree) return hooks;
  // A folder such as `scripts` has more than hooks in it.
  hooks.places = /hook|husky/i.test(root)
    ? [root]
    : [...isHusky ? [hooksPath] : [], ...HOOK_NAMES.map((name) => join(root, name))];
  const read = (path: string, real: string): void => {
    const info = entryAt(real);
    if (!info || tracked.has(path) || path.endsWith(".sample")) return;
    if (info.isDirectory) {
      for (const { name } of Deno.readDirSync(real)) read(join(path, name), join(real, name));
    } else if (info.isSymlink) {
      const target = relative(top, realPath(real));
      hooks.files.set(path, { link: tracked.has(target) ? target : realPath(real) });
      if (tracked.has(target)) hooks.places.push(target);
    } else if (info.isFile) {
      hooks.files.set(path, { bytes: Deno.readFileSync(real), mode: info.mode ?? 0o755 });
    }
  };
  for (const place of [...hooks.places]) read(place, isInGit ? from : join(top, place));
  return hooks;
}

/** A folder that isn't named for hooks may hold anything, so only the hooks in it are given. */
export function filesOutside({ hooksPath, names, files }: Hooks): string[] {
  const linked = [...files.values()].flatMap((file) => "link" in file ? [file.link] : []);
  const programs = names.map((name) => join(hooksPath, name));
  const folders = /hook|husky/i.test(basename(hooksPath)) ? [hooksPath] : [];
  return [...linked, ...programs, ...folders].filter(isAbsolute);
}

/** Writes the hooks' untracked files. They are copies, so that no hook finds the user's checkout. */
export function installHooks({ files, names, hooksPath }: Hooks, top: string): void {
  for (const [path, file] of files) {
    makeRoomFor(top, path);
    const to = join(top, path);
    // A link within the checkout is relative, so that it holds on another machine too.
    if ("link" in file) {
      Deno.symlinkSync(
        isAbsolute(file.link) ? file.link : relative(dirname(to), join(top, file.link)),
        to,
      );
    } else Deno.writeFileSync(to, file.bytes, { mode: file.mode });
  }
  // The user may have made a tracked hook executable without committing that.
  for (const path of names.map((name) => realPath(resolve(top, hooksPath, name)))) {
    if (isWithin(path, top) && isFile(path) && !isExecutable(path)) Deno.chmodSync(path, 0o755);
  }
}

/** Makes the real folders that a path needs in a checkout, and removes what is at that path. */
export function makeRoomFor(top: string, path: string): void {
  makeFolders(top, path);
  removeFolderNow(join(top, path));
}

/** The same hooks for another machine. What the user keeps of them elsewhere becomes files of theirs. */
export function selfContained(hooks: Hooks): Hooks {
  const { names, outside = [] } = hooks;
  const files = new Map(hooks.files);
  const read = (path: string, from: string): void => {
    const info = ifExists(() => Deno.statSync(from));
    if (info?.isFile) files.set(path, { bytes: Deno.readFileSync(from), mode: info.mode ?? 0o755 });
    for (const { name, isSymlink } of info?.isDirectory ? Deno.readDirSync(from) : []) {
      // The sandbox wouldn't show what such a link leads to.
      if (!isSymlink && name !== ".git") read(join(path, name), join(from, name));
    }
  };
  for (const [path, file] of hooks.files) {
    if (!("link" in file) || !outside.includes(file.link)) continue;
    files.delete(path);
    read(path, file.link);
  }
  if (!isAbsolute(hooks.hooksPath)) return { ...hooks, files };
  for (const name of [".", ...names]) {
    const from = join(hooks.hooksPath, name);
    if (outside.includes(from)) read(join(DEFAULT_HOOKS_PATH, name), from);
  }
  return { ...hooks, files, hooksPath: DEFAULT_HOOKS_PATH };
}

function isFile(path: string): boolean {
  return ifExists(() => Deno.statSync(path))?.isFile ?? false;
}

function isExecutable(path: string): boolean {
  return isFile(path) && ((Deno.statSync(path).mode ?? 0) & 0o111) !== 0;
}
