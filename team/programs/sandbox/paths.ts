/** Looking at paths that may be missing, closed to this user, or links that an agent made. */
import { dirname, join, resolve } from "node:path";

export interface Link {
  path: string;
  target: string;
}

const MAX_LINKS = 40;

/** Where a path leads, and each link on the way. Undefined if it leads nowhere. */
export function follow(path: string): { real: string; links: Link[] } | undefined {
  const real = attempt(() => Deno.realPathSync(path));
  if (real === undefined) return undefined;
  const links: Link[] = [];
  const parts = real === path ? [] : path.split("/");
  for (let at = "/"; parts.length > 0 && links.length < MAX_LINKS;) {
    const next = join(at, parts.shift() ?? "");
    const target = look(next)?.isSymlink ? attempt(() => Deno.readLinkSync(next)) : undefined;
    if (target === undefined) at = next;
    else {
      links.push({ path: next, target });
      parts.unshift(...target.split("/"));
      if (target.startsWith("/")) at = "/";
    }
  }
  return { real, links };
}

/** The real path of something that needn't exist yet. */
export function placeOf(path: string): string {
  const real = attempt(() => Deno.realPathSync(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  return join(placeOf(dirname(path)), path.slice(dirname(path).length));
}

/** As `isWithin`, for paths that are absolute and normal. It is asked thousands of times. */
export function isIn(path: string, folder: string): boolean {
  return path === folder || folder === "/" || path.startsWith(`${folder}/`);
}

export function isInAny(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isIn(path, folder));
}

/** What is at a path, without following a link there. */
export function look(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.lstatSync(path));
}

export function entriesOf(folder: string): Deno.DirEntry[] {
  return attempt(() => [...Deno.readDirSync(folder)]) ?? [];
}

export function textOf(path: string): string | undefined {
  return attempt(() => Deno.readTextFileSync(path));
}

/** The user's own home, if there is one. Some containers give `/`, which is nobody's. */
export function userHome(): string | undefined {
  const home = Deno.env.get("HOME");
  return home && resolve(home) !== "/" ? resolve(home) : undefined;
}

/** What can't be looked at isn't shown to the command, so the reason doesn't matter. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
