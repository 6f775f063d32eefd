import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { ifExists, LmctlError, onDisk } from "../../error.ts";

/** A path under `LMCTL_HOME`. Nothing is created. */
export function homePath(...parts: string[]): string {
  return resolve(expandHome(Deno.env.get("LMCTL_HOME") || "~/.lmctl"), ...parts);
}

/** A folder under `LMCTL_HOME`, created for this user alone if it is missing. */
export function homeFolder(...parts: string[]): string {
  const path = homePath(...parts);
  onDisk(`create ${path}`, () => Deno.mkdirSync(path, { recursive: true, mode: 0o700 }));
  return path;
}

/** Replaces a leading `~` with the user's home folder. */
export function expandHome(path: string): string {
  if (path !== "~" && !path.startsWith("~/")) return path;
  const home = Deno.env.get("HOME");
  if (!home) throw new LmctlError("invalid", `Cannot expand ${path}: HOME is not set`);
  return join(home, path.slice(1));
}

/** A path as a person would type it in `cwd`: relative below it, else with `~` where it fits. */
export function shortPath(path: string, cwd: string): string {
  if (isWithin(path, cwd)) return relative(cwd, path) || ".";
  const home = Deno.env.get("HOME");
  return home && home !== "/" && isWithin(path, home) ? join("~", relative(home, path)) : path;
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The path with its links resolved, or as it is if it doesn't exist. */
export function realPath(path: string): string {
  return onDisk(`read ${path}`, () => ifExists(() => Deno.realPathSync(path))) ?? path;
}

/** The path in a `file:` URL. `node:url` has this too, but is slow to load. */
export function pathOfUrl(url: string): string {
  return decodeURIComponent(new URL(url).pathname);
}

/** Whether a path is known not to exist. One that can't be looked at may still be there. */
export function isGone(path: string): boolean {
  try {
    return ifExists(() => Deno.statSync(path)) === undefined;
  } catch {
    return false;
  }
}

/** The opposite of `isGone`, for keeping the records of paths that can still be used. */
export function mayExist(path: string): boolean {
  return !isGone(path);
}

/** Whether a path leads to a folder. A link that leads nowhere, or in a circle, doesn't. */
export function isFolder(path: string): boolean {
  try {
    return Deno.statSync(path).isDirectory;
  } catch {
    return false;
  }
}

/** What is at a path, without following a link there. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return ifExists(() => Deno.lstatSync(path));
}

/** The text of a plain file. An agent's link could lead anywhere, and its pipe would never end. */
export function plainFileText(path: string): string | undefined {
  return entryAt(path)?.isFile ? ifExists(() => Deno.readTextFileSync(path)) : undefined;
}

/** Removes a file, a link, or a folder with all that is in it. It needn't exist. */
export function removePath(path: string): void {
  onDisk(`remove ${path}`, () => ifExists(() => Deno.removeSync(path, { recursive: true })));
}

/** The names of all that is in a folder. A missing one has none. */
export function namesInFolder(folder: string): string[] {
  const entries = onDisk(`read ${folder}`, () => ifExists(() => [...Deno.readDirSync(folder)]));
  return entries?.map(({ name }) => name) ?? [];
}

/** The text of a file, or undefined if it is missing. */
export function textIfExists(path: string): string | undefined {
  return onDisk(`read ${path}`, () => ifExists(() => Deno.readTextFileSync(path)));
}
