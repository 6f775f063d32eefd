/** Finds things in the folders where CLIs keep their sessions. */
import { join } from "node:path";
import type { Json } from "../contract.ts";

/** The paths of everything `depth` folders below `dir`, last name first. A missing folder has none. */
export function* pathsUnder(dir: string, depth = 0): Generator<string> {
  let names: string[];
  try {
    names = [...Deno.readDirSync(dir)].map((entry) => entry.name);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return;
    throw error;
  }
  for (const name of names.sort().reverse()) {
    if (depth === 0) yield join(dir, name);
    else yield* pathsUnder(join(dir, name), depth - 1);
  }
}

/** The text of a plain file. Anything else has none, since reading a pipe would never end. */
export function textOfFile(path: string): string {
  try {
    return Deno.statSync(path).isFile ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}

/** When a file last changed, in ms since 1970. */
export function modifiedAt(path: string): number | undefined {
  return Deno.statSync(path).mtime?.getTime();
}

/** A row's ISO `timestamp`, in ms since 1970. */
export function timestampOf(row: Json): number | undefined {
  return Date.parse(row.string("timestamp") ?? "") || undefined;
}

/** The text of message content, which is a string or a list of parts. */
export function contentText(content: Json): string {
  return content.string() ?? content.list().flatMap((part) => part.string("text") ?? []).join("\n");
}

/** What `pick` finds in each row, leaving out the rows where it finds nothing. */
export async function* pickFrom<T>(
  rows: AsyncIterable<Json>,
  pick: (row: Json) => T | undefined,
): AsyncGenerator<T> {
  for await (const row of rows) {
    const found = pick(row);
    if (found !== undefined) yield found;
  }
}

/** What `pick` finds in the last row where it finds anything. */
export async function lastFrom<T>(
  rows: AsyncIterable<Json>,
  pick: (row: Json) => T | undefined,
): Promise<T | undefined> {
  let last: T | undefined;
  for await (const row of rows) last = pick(row) ?? last;
  return last;
}
