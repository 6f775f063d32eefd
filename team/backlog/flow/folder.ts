/** A run's folder. Agents may be able to write there, so no link in it is followed. */
import { basename, dirname, join, relative } from "node:path";
import { LmctlError, onDisk } from "../../error.ts";
import { entryAt, realPath, replaceFile } from "../../base/platform/mod.ts";
import type { Op } from "./plan.ts";

export const PLAN_FILE = "plan.json";
export const TEAM_FILE = "flow.lmctl";
export const SYNTHESIS_FILE = "synthesis.md";
/** Says which run the folder holds, so that it is known after a move. */
export const MARK_FILE = ".run";

export function replyFile(folder: string, op: Op): string {
  return join(folder, op.agent, `${op.id}.md`);
}

/** The real path that a folder has, or will have once it is made. */
export function realFolder(path: string): string {
  return exists(path) ? realPath(path) : join(realFolder(dirname(path)), basename(path));
}

/** Makes a folder, given by its real path, and gives that. */
export function makeFolder(path: string): string {
  if (realFolder(path) !== path) {
    throw new LmctlError("invalid", `Cannot use ${path}: a link leads from it to another place`);
  }
  onDisk(`create ${path}`, () => Deno.mkdirSync(path, { recursive: true }));
  return path;
}

/** Writes a file of a run. Another that has its name is set aside, not lost. */
export function saveFile(folder: string, path: string, text: string): void {
  const whole = text.endsWith("\n") ? text : `${text}\n`;
  makeFolder(dirname(path));
  if (holds(path, whole)) return;
  setAside(folder, path);
  replaceFile(path, whole);
}

/** Moves a file, if there is one, to the first free place under `.earlier/`. */
export function setAside(folder: string, path: string): void {
  for (let n = 1; exists(path); n++) {
    const place = join(folder, ".earlier", String(n), relative(folder, path));
    if (exists(place)) continue;
    makeFolder(dirname(path));
    makeFolder(dirname(place));
    onDisk(`move ${path}`, () => Deno.renameSync(path, place));
  }
}

export function exists(path: string): boolean {
  return onDisk(`read ${path}`, () => entryAt(path)) !== undefined;
}

function holds(path: string, text: string): boolean {
  return onDisk(`read ${path}`, () => {
    const file = entryAt(path);
    return file?.isFile === true && file.size <= text.length * 3 &&
      Deno.readTextFileSync(path) === text;
  });
}
