/** Reads what git prints piece by piece, for output that may be too large to hold. */
import { onDisk } from "../../error.ts";
import { DIFF, entriesBetween, WHOLE_REPOSITORY } from "./changes.ts";
import { SUBMODULE_MODE } from "./list_files.ts";
import { describeGit, gitFailure, gitOutput, type GitPlace, startGit } from "./run_git.ts";
import { gitSucceeds } from "./slow_git.ts";

const LINE_END = 10;
const LARGEST_SHOWN = 10_000_000;

export interface BlobPiece {
  id: string;
  /** That of the whole blob, in bytes. */
  size: number;
  bytes: Uint8Array;
  isLast: boolean;
}

/** Writes the patch between two trees to a file. A file of over 10 MB is only named, at the end. */
export async function writePatch(
  place: GitPlace,
  { from, to }: { from: string; to: string },
  path: string,
): Promise<void> {
  const options = { write: true, create: true, truncate: true, mode: 0o600 };
  using file = onDisk(`write ${path}`, () => Deno.openSync(path, options));
  const write = (bytes: Uint8Array): void => {
    for (let at = 0; at < bytes.length;) {
      at += onDisk(`write ${path}`, () => file.writeSync(bytes.subarray(at)));
    }
  };
  // git would load a new file whole, even to say that it is too large to show.
  const large = await largeFilesBetween(place, from, to);
  const paths = [...WHOLE_REPOSITORY, ...large.map((name) => `:(top,exclude,literal)${name}`)];
  const args = [...DIFF, "--find-renames", "--patch", from, to, ...paths];
  for await (const chunk of streamGit(place, args)) write(chunk);
  for (const name of large) write(new TextEncoder().encode(`Too large to show: ${name}\n`));
}

/** The size of each blob in bytes, by its id. That of a missing one is 0. */
export async function blobSizes(
  place: GitPlace,
  ids: readonly string[],
): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const input = `${ids.join("\n")}\n`;
  const sizes = await gitOutput(place, ["cat-file", "--batch-check=%(objectsize)"], { input });
  return new Map(sizes.split("\n").map((size, at) => [ids[at], Number(size) || 0]));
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

async function largeFilesBetween(place: GitPlace, from: string, to: string): Promise<string[]> {
  const files = (await entriesBetween(place, from, to))
    .filter(({ mode, oldMode }) => mode !== SUBMODULE_MODE && oldMode !== SUBMODULE_MODE)
    .map(({ path, id, oldId }) => ({ path, ids: [id, oldId].filter((each) => /[^0]/.test(each)) }));
  const sizes = await blobSizes(place, files.flatMap(({ ids }) => ids));
  return files.filter(({ ids }) => ids.some((id) => (sizes.get(id) ?? 0) > LARGEST_SHOWN))
    .map(({ path }) => path);
}

async function* streamGit(
  place: GitPlace,
  args: readonly string[],
  input?: string,
): AsyncGenerator<Uint8Array> {
  const child = startGit(place, args, { input });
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
  const [, said] = await ended;
  if (await gitSucceeds(child, describeGit(place, args))) return;
  throw gitFailure(place, args[0], { ok: false, stdout: "", stderr: said.join("") });
}
