/** Turns blobs of any size and kind into stretches of text that can be searched. */
import { type BlobPiece, lfsFile, repositoryAt } from "../../base/git/mod.ts";
import { ifExists } from "../../error.ts";

export interface Window {
  /** The blob that it is part of. */
  id: string;
  text: string;
  /** The number of the line on which the text begins. */
  line: number;
  /** What begins at or after this place in the text is also in the next window, and there whole. */
  end: number;
}

/** The longest text that is sure to be whole in one window. A private key fits. */
export const LONGEST_MATCH = 12 * 1024;
/** V8 frees strings of up to 128 KiB soon, and lets larger ones pile up. */
const WINDOW_LENGTH = 48 * 1024;

const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\n/;

/** Gives overlapping windows on blobs, and on the files that LFS pointers among them stand for. */
export async function* windowsOn(
  checkout: string,
  pieces: AsyncIterable<BlobPiece> | Iterable<BlobPiece>,
): AsyncGenerator<Window> {
  for await (const window of split(pieces)) {
    yield window;
    const oid = window.line === 1 && LFS_POINTER.exec(window.text)?.[1];
    if (oid) yield* split(piecesOf(lfsFile(await repositoryAt(checkout), oid), window.id));
  }
}

/** The number of the line that a place in a window is on. */
export function lineAt({ text, line }: Pick<Window, "text" | "line">, place: number): number {
  for (let at = text.indexOf("\n"); at >= 0 && at < place; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

async function* split(
  pieces: AsyncIterable<Omit<BlobPiece, "size">> | Iterable<BlobPiece>,
): AsyncGenerator<Window> {
  const decoder = new TextDecoder();
  let [text, line] = ["", 1];
  for await (const { id, bytes, isLast } of pieces) {
    // Without its zero bytes, a key in UTF-16 reads as it does in UTF-8.
    text += decoder.decode(bytes, { stream: !isLast }).replaceAll("\0", "");
    if (isLast) {
      yield { id, text, line, end: text.length };
      [text, line] = ["", 1];
    } else if (text.length >= WINDOW_LENGTH) {
      const end = text.length - LONGEST_MATCH;
      yield { id, text, line, end };
      [text, line] = [text.slice(end), lineAt({ text, line }, end)];
    }
  }
}

/** A file that LFS hasn't fetched has no pieces. It wasn't made on this machine. */
async function* piecesOf(path: string, id: string): AsyncGenerator<Omit<BlobPiece, "size">> {
  const file = ifExists(() => Deno.openSync(path));
  if (!file) return;
  for await (const bytes of file.readable) yield { id, bytes, isLast: false };
  yield { id, bytes: new Uint8Array(), isLast: true };
}
