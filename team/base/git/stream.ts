/** Reads what git prints piece by piece, for output that may be too large to hold. */
import { onDisk } from "../../error.ts";
import { DIFF, WHOLE_REPOSITORY } from "./changes.ts";
import { gitFailure, type GitPlace, startGit } from "./run_git.ts";

/** By default git loads any file of up to 512 MiB whole, and keeps whole packs mapped. */
const LITTLE_MEMORY = [
  "core.bigFileThreshold=10m",
  "core.packedGitWindowSize=4m",
  "core.packedGitLimit=16m",
  "core.deltaBaseCacheLimit=16m",
].flatMap((setting) => ["-c", setting]);

const LINE_END = 10;

export interface BlobPiece {
  id: string;
  /** That of the whole blob, in bytes. */
  size: number;
  bytes: Uint8Array;
  isLast: boolean;
}

/** Writes the patch between two trees to a file. A file of over 10 MiB is only named in it. */
export async function writePatch(
  place: GitPlace,
  { from, to }: { from: string; to: string },
  path: string,
): Promise<void> {
  const options = { write: true, create: true, truncate: true, mode: 0o600 };
  using file = onDisk(`write ${path}`, () => Deno.openSync(path, options));
  const args = [...DIFF, "--find-renames", "--patch", from, to, ...WHOLE_REPOSITORY];
  for await (const chunk of streamGit(place, args)) {
    for (let at = 0; at < chunk.length;) {
      at += onDisk(`write ${path}`, () => file.writeSync(chunk.subarray(at)));
    }
  }
}

/** The contents of objects in their order, from one git process. Each has at least one piece. */
export async function* streamBlobs(
  place: GitPlace,
  ids: readonly string[],
): AsyncGenerator<BlobPiece> {
  if (ids.length === 0) return;
  let header = "";
  let blob: { id: string; size: number; left: number } | undefined;
  for await (let rest of streamGit(place, ["cat-file", "--batch"], `${ids.join("\n")}\n`)) {
    while (rest.length > 0) {
      if (blob) {
        // git ends each object with a line end of its own.
        const isLast = rest.length > blob.left;
        const bytes = rest.subarray(0, blob.left);
        yield { id: blob.id, size: blob.size, bytes, isLast };
        rest = rest.subarray(blob.left + 1);
        blob = isLast ? undefined : { ...blob, left: blob.left - bytes.length };
        continue;
      }
      const end = rest.indexOf(LINE_END);
      header += String.fromCharCode(...end < 0 ? rest : rest.subarray(0, end));
      if (end < 0) break;
      const [id, , size] = header.split(" ");
      if (!size) throw gitFailure(place, "cat-file", { ok: false, stdout: header, stderr: "" });
      blob = { id, size: Number(size), left: Number(size) };
      header = "";
      rest = rest.subarray(end + 1);
    }
  }
}

/** The text of each blob, by its id. Of one that has more than `limit` bytes, it is the start. */
export async function readBlobs(
  place: GitPlace,
  ids: readonly string[],
  limit: number = 1024 * 1024,
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const decoder = new TextDecoder();
  for await (const { id, bytes, isLast } of streamBlobs(place, [...new Set(ids)])) {
    const start = texts.get(id) ?? "";
    const text = decoder.decode(start.length < limit ? bytes : undefined, { stream: !isLast });
    texts.set(id, start + text);
  }
  return texts;
}

async function* streamGit(
  place: GitPlace,
  args: readonly string[],
  input?: string,
): AsyncGenerator<Uint8Array> {
  const child = startGit(place, [...LITTLE_MEMORY, ...args], { input });
  const ended = Promise.all([
    child.status,
    Array.fromAsync(child.stderr.pipeThrough(new TextDecoderStream())),
    // A git that exits without reading tells why by its own output.
    input !== undefined &&
    ReadableStream.from([new TextEncoder().encode(input)]).pipeTo(child.stdin).catch(() => {}),
  ]);
  try {
    yield* child.stdout;
  } finally {
    // If the reader stopped early, the closed pipe ends git.
    await ended;
  }
  const [{ success }, said] = await ended;
  if (!success) throw gitFailure(place, args[0], { ok: false, stdout: "", stderr: said.join("") });
}
