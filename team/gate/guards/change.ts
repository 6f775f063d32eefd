import {
  type BlobPiece,
  type ChangedEntry,
  streamBlobs,
  SUBMODULE_MODE,
} from "../../base/git/mod.ts";

/** A candidate commit, and how it differs from its base. */
export interface Change {
  /** The top of the user's checkout, whose repository has both commits. */
  checkout: string;
  base: string;
  commit: string;
  entries: ChangedEntry[];
}

/** What a guard holds against a file. No field has a secret's value. */
export interface Finding {
  path: string;
  line?: number;
  /** It follows the file's name, as in "is 30 MB". */
  problem: string;
  blob: string;
}

const SMALL_CHANGE_BYTES = 1024 * 1024;

const smallChanges = new WeakMap<Change, Promise<BlobPiece[] | undefined>>();

/** The files whose content is new. One that was only moved, or made executable, isn't among them. */
export function newContents({ entries }: Change): ChangedEntry[] {
  const old = new Set(entries.map(({ oldId }) => oldId));
  return entries.filter(({ status, mode, id }) =>
    status !== "D" && mode !== SUBMODULE_MODE && !old.has(id)
  );
}

/**
 * All the new contents, if they are small, as they nearly always are. They are read once for all
 * the guards, because starting git takes longer than the guards' own work.
 */
export function readIfSmall(change: Change): Promise<BlobPiece[] | undefined> {
  const reading = smallChanges.get(change) ?? read(change);
  smallChanges.set(change, reading);
  return reading;
}

async function read(change: Change): Promise<BlobPiece[] | undefined> {
  const pieces: BlobPiece[] = [];
  let room = SMALL_CHANGE_BYTES;
  const ids = new Set(newContents(change).map(({ id }) => id));
  for await (const piece of streamBlobs(change.checkout, [...ids])) {
    room -= piece.bytes.length;
    if (room < 0) return undefined;
    pieces.push(piece);
  }
  return pieces;
}
