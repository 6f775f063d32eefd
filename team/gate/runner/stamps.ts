/** Notices what has changed in a checkout while reading few of its files, and removes it. */
import { join } from "node:path";
import { sleep } from "../../time.ts";
import { entryAt, removeFolder } from "../../base/platform/mod.ts";

/** What changes whenever a file does. No program can set a ctime, and every write moves it. */
export interface Stamp {
  mode: number;
  /** Its inode, size and times. A folder has none. */
  stat?: string;
  /** Deno gives a ctime in whole seconds, so a file that is newer than that is told by its content. */
  content?: string;
}

export type Stamps = Map<string, Stamp>;

/** A second, and the time by which the kernel's clock for files lags. */
const SETTLED_MS = 1050;
/** A bigger file that is new is waited for, and not read. */
const MOST_BYTES_READ = 16_000_000;
/** Other checks' output must be read while a big checkout is walked. */
const ENTRIES_AT_ONCE = 2000;
let entriesSeen = 0;
/** It is slow to load, but for many small files it is ten times as fast as `crypto.subtle`. */
let nodeCrypto: typeof import("node:crypto") | undefined;

/**
 * The stamps of all that is in a folder, but for the paths to skip and what is in them. A file that
 * is `known` isn't looked at again.
 */
export async function stampsOf(
  top: string,
  skips: (path: string) => boolean,
  known?: Stamps,
): Promise<Stamps> {
  const stamps: Stamps = new Map();
  const visit = async (folder: string): Promise<void> => {
    for (const { name, isFile } of [...Deno.readDirSync(join(top, folder))]) {
      if (++entriesSeen % ENTRIES_AT_ONCE === 0) await sleep(0);
      const path = folder ? `${folder}/${name}` : name;
      if (skips(path)) continue;
      const stamp = isFile ? known?.get(path) : undefined;
      if (stamp?.stat !== undefined) {
        stamps.set(path, stamp);
        continue;
      }
      let info = entryAt(`${top}/${path}`);
      if (!info) continue;
      if (info.isFile && (info.nlink ?? 1) > 1) info = ownCopy(`${top}/${path}`, info);
      stamps.set(path, await stampOf(`${top}/${path}`, info));
      if (info.isDirectory) await visit(path);
    }
  };
  await visit("");
  return stamps;
}

/** The paths that no longer have their stamps. */
export async function changedSince(top: string, stamps: Stamps): Promise<string[]> {
  const changed: string[] = [];
  for (const [path, stamp] of stamps) {
    const info = entryAt(`${top}/${path}`);
    if (!info || !await stillHas(stamp, `${top}/${path}`, info)) changed.push(path);
  }
  return changed;
}

/**
 * Removes all from a folder that doesn't have its expected stamp, but for the paths to spare.
 * Gives the paths that are as expected.
 */
export async function sweep(
  top: string,
  expected: (path: string) => Stamp | undefined,
  spares: (path: string, info: Deno.FileInfo) => boolean,
): Promise<Set<string>> {
  const intact = new Set<string>();
  /** Gives whether anything is left of the entry. */
  const visit = async (path: string, info: Deno.FileInfo): Promise<boolean> => {
    const [full, stamp] = [path ? `${top}/${path}` : top, expected(path)];
    if (!stamp && path !== "" && spares(path, info)) return true;
    if (!info.isDirectory) {
      if (stamp && await stillHas(stamp, full, info)) intact.add(path);
      else Deno.removeSync(full);
      return intact.has(path);
    }
    const isLocked = (modeOf(info) & 0o700) !== 0o700;
    if (isLocked) Deno.chmodSync(full, modeOf(info) | 0o700);
    const names = [...Deno.readDirSync(full)].map(({ name }) => name);
    // Deno can't name a file whose name isn't UTF-8, so that goes only with its whole folder.
    if (names.some((name) => name.includes("\ufffd"))) {
      await removeFolder(full);
      return false;
    }
    let holdsAny = path === "";
    for (const name of names) {
      if (++entriesSeen % ENTRIES_AT_ONCE === 0) await sleep(0);
      const inner = Deno.lstatSync(`${full}/${name}`);
      if (await visit(path ? `${path}/${name}` : name, inner)) holdsAny = true;
    }
    if (!stamp || stamp.stat !== undefined) {
      if (!holdsAny) Deno.removeSync(full);
      return holdsAny;
    }
    if (isLocked || stamp.mode !== modeOf(info)) Deno.chmodSync(full, stamp.mode);
    intact.add(path);
    return true;
  };
  const info = entryAt(top);
  if (info) await visit("", info);
  return intact;
}

/**
 * pnpm, uv and bun link files from a store. Each further link changes their ctime, and a patch
 * would reach the store and every later install, so the checkout gets a copy.
 */
function ownCopy(path: string, { atime, mtime }: Deno.FileInfo): Deno.FileInfo {
  const draft = join(path, "..", `.${crypto.randomUUID()}`);
  Deno.copyFileSync(path, draft);
  if (atime && mtime) Deno.utimeSync(draft, atime, mtime);
  Deno.renameSync(draft, path);
  return Deno.lstatSync(path);
}

async function stampOf(path: string, info: Deno.FileInfo): Promise<Stamp> {
  const stamp = { mode: modeOf(info), stat: statOf(info) };
  if (info.isDirectory || timeToSettle(info) <= 0) return stamp;
  const content = await contentOf(path, info);
  if (content === undefined) await sleep(Math.min(timeToSettle(info), SETTLED_MS));
  return { ...stamp, content };
}

async function stillHas(stamp: Stamp, path: string, info: Deno.FileInfo): Promise<boolean> {
  if (stamp.mode !== modeOf(info) || stamp.stat !== statOf(info)) return false;
  if (stamp.content === undefined) return true;
  if (stamp.content !== await contentOf(path, info)) return false;
  // From now on its ctime tells, so it is never read again.
  if (timeToSettle(info) <= 0) stamp.content = undefined;
  return true;
}

async function contentOf(path: string, info: Deno.FileInfo): Promise<string | undefined> {
  if (info.isSymlink) return Deno.readLinkSync(path);
  if (!info.isFile || info.size > MOST_BYTES_READ || (modeOf(info) & 0o400) === 0) return undefined;
  nodeCrypto ??= await import("node:crypto");
  return nodeCrypto.hash("sha256", Deno.readFileSync(path));
}

function timeToSettle({ ctime }: Deno.FileInfo): number {
  return (ctime?.getTime() ?? Date.now()) + SETTLED_MS - Date.now();
}

function statOf({ isDirectory, ino, size, ctime, mtime }: Deno.FileInfo): string | undefined {
  return isDirectory ? undefined : `${ino} ${size} ${ctime?.getTime()} ${mtime?.getTime()}`;
}

function modeOf({ mode }: Deno.FileInfo): number {
  return (mode ?? 0o755) & 0o7777;
}
