/** Finds the conflict markers that a change leaves. In a file that no test reads, nothing else would. */
import { type BlobPiece, streamBlobs, SUBMODULE_MODE } from "../../base/git/mod.ts";
import { type Change, type Finding, newContents, readIfSmall } from "./change.ts";
import { lineAt, windowsOn } from "./windows.ts";

/** The line between the two sides doesn't count, since it also underlines headings. */
const MARKER = /^(<{7}|>{7}) /gm;

/** Gives each file's first marker. One that had markers before is about them, and is left out. */
export async function findConflictMarkers(change: Change): Promise<Finding[]> {
  const { checkout } = change;
  const files = newContents(change);
  const pieces = await readIfSmall(change) ?? streamBlobs(checkout, files.map(({ id }) => id));
  const lines = await firstMarkers(checkout, pieces);
  const marked = files.filter(({ id }) => lines.has(id));
  if (marked.length === 0) return [];
  const removed = change.entries.filter(({ status }) => status === "D");
  const oldIds = [...marked, ...removed]
    .filter(({ status, oldMode }) => status !== "A" && oldMode !== SUBMODULE_MODE)
    .map(({ oldId }) => oldId);
  const before = await firstMarkers(checkout, streamBlobs(checkout, oldIds));
  // A file that was moved and edited shows as one that is removed and one that is added.
  const mayBeMoved = removed.some(({ oldId }) => before.has(oldId));
  return marked.filter(({ status, oldId }) => !(status === "A" ? mayBeMoved : before.has(oldId)))
    .map(({ path, id }) => ({
      path,
      line: lines.get(id),
      problem: "has a conflict marker",
      blob: id,
    }));
}

/** The line of the first marker, for each blob that has one. */
async function firstMarkers(
  checkout: string,
  pieces: AsyncIterable<BlobPiece> | Iterable<BlobPiece>,
): Promise<Map<string, number>> {
  const lines = new Map<string, number>();
  let lastId: string | undefined;
  for await (const window of windowsOn(checkout, pieces)) {
    const { id, text } = window;
    // A blob's later windows begin in the middle of a line.
    const found = text.matchAll(MARKER).find(({ index }) => index > 0 || id !== lastId);
    if (found && !lines.has(id)) lines.set(id, lineAt(window, found.index));
    lastId = id;
  }
  return lines;
}
