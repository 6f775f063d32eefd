/** A CLI's search runs outside the sandbox, so it mustn't pass through anything that is hidden there. */
import { resolve } from "node:path";
import type { Grant } from "../contract.ts";

/** A filter by the ending of a file's name, such as `*.ts` or `src/*.{js,jsx}`. */
const BY_ENDING = /^[\w*/.-]*\.(?:(\w+)|\{([\w,]+)\})$/;

/** Whether a search would meet a hidden path besides those that it skips. It throws if nothing is there. */
export function meetsHidden(
  { dir, sandbox }: Grant,
  path: string,
  skipped: readonly string[],
): boolean {
  const folder = `${Deno.realPathSync(resolve(dir, path))}/`;
  return sandbox?.hidden.some((it) => it.startsWith(folder) && !skipped.includes(it)) ?? false;
}

/** Those of some files that a search's filter surely leaves out. */
export function leftOutBy(filter: string | undefined, files: readonly string[]): string[] {
  const [, one, several] = filter?.match(BY_ENDING) ?? [];
  const endings = (one ?? several)?.toLowerCase().split(",");
  if (!endings) return [];
  return files.filter((file) => !endings.some((end) => file.toLowerCase().endsWith(`.${end}`)));
}
