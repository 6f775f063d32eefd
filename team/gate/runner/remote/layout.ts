/**
 * A place's folder in a slot. A mirror's home has the same `FILES` and `OBJECTS`, so one path from
 * either names a file in both.
 */
import { join, relative } from "node:path";
import { parseExposeItem } from "../../../../grammar/expose.ts";
import { foldersAbove } from "../../../base/git/mod.ts";
import { isWithin } from "../../../base/platform/mod.ts";
import { isCacheInHome, isMadeAnew, type Policy } from "../../../programs/sandbox/mod.ts";
import { CACHE_SIGNS, type FileTest, isKeptCache, isOutsideSetUp } from "../caches.ts";
import type { JobPlace } from "../runner.ts";
import type { Host } from "./host.ts";
import { quoteAll } from "./session.ts";
import type { Differences } from "./stamps.ts";
import { trouble } from "./transport.ts";

export const FILES = "files";
export const OBJECTS = "objects";
export const HOME = "home";
/** What package managers have downloaded. */
export const CACHES = "caches";

/** The new files that a rule asks about. */
export const NOTABLE = new RegExp(`/(${CACHE_SIGNS.join("|")})$|/[.]git/|^${HOME}/[^/]*(/[^/]*)?$`);

export function isIn(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** Whether a damaged path can be put right without making the whole folder anew. */
export function isMendable(path: string): boolean {
  return isIn(path, FILES) || isIn(path, CACHES);
}

/** The build caches among what the last job added. With `withMade`, set-up's output is to go. */
export function keptCaches(
  found: Differences,
  { outdated, withMade }: { outdated: string[]; withMade: boolean },
): string[] {
  const going = new Set([...outdated, ...found.damaged]);
  const tracked = new Set(outdated.flatMap(foldersAbove));
  return [...found.added].filter(([path, { isFolder, isInMade }]) => {
    if (!isFolder || tracked.has(path) || (withMade && isInMade)) return false;
    if ([...foldersAbove(path), path].some((above) => going.has(above))) return false;
    if (isIn(path, HOME)) return isCacheInHome(relative(HOME, path));
    return isIn(path, FILES) && isKeptCache(path, { has: fileTest(found), isInMade });
  }).map(([path]) => path);
}

/** What a set-up has added that a job may change without harm to it. */
export function unguarded(found: Differences): string[] {
  return [...found.added.keys()].filter((path) =>
    isIn(path, HOME)
      ? [isCacheInHome, isMadeAnew].some((test) => test(relative(HOME, path)))
      : isIn(path, FILES) && isOutsideSetUp(path, fileTest(found))
  );
}

/** A command's policy in a mirror, as it is for the place's folder on a host. */
export function policyThere(
  policy: Policy,
  { host, folder, place }: { host: Host; folder: string; place: JobPlace },
): Policy {
  const [files, home, caches, objects] = [FILES, HOME, CACHES, OBJECTS].map((name) =>
    join(folder, name)
  );
  const having = (writable: boolean): string[] =>
    exposedPaths(host, place).filter((item) => item.writable === writable).map(({ path }) => path);
  return {
    ...policy,
    home,
    writable: [files, home, ...policy.installs ? [caches] : [], ...having(true)],
    readable: [objects, ...policy.installs ? [] : [caches], ...having(false)],
    // No login of the user's travels, so set-up gets only their registries' addresses.
    installs: policy.installs && { ...policy.installs, caches, credentials: false },
  };
}

/** Without them a check would fail there, and that would be taken for the work's fault. */
export async function requireExposedPaths(host: Host, place: JobPlace): Promise<void> {
  const paths = exposedPaths(host, place).map(({ path }) => path);
  if (paths.length === 0) return;
  const script = `for path in ${quoteAll(paths)}; do [ -e "$path" ] || echo "$path"; done`;
  const [missing] = (await host.connection.ask(script)).split("\n");
  const hint = "put it there, or bring files of the project's with copy=";
  if (missing) throw trouble(host.where, `it has no ${missing}, which expose= names`, hint);
}

/** One in the user's checkout only lets set-up see a copied file. */
function exposedPaths(
  host: Host,
  { checkout, expose = [] }: JobPlace,
): { path: string; writable: boolean }[] {
  return expose.map(parseExposeItem).flatMap((item) => item.kind === "path" ? [item] : [])
    .filter(({ path }) => !isWithin(path, checkout))
    .map(({ path, writable }) => ({ path: host.pathOf(path), writable }));
}

function fileTest({ added }: Differences): FileTest {
  return (path) => added.get(path)?.isFolder === false;
}
