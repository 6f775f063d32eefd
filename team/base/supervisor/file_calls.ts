/**
 * Connections through a folder, for a caller in a sandbox, where no port or socket leads out. Each
 * side appends to a file that it keeps locked, so the other can tell when it has gone.
 */
import { join } from "node:path";
import { ifExists } from "../../error.ts";
import { every, sleep } from "../../time.ts";
import { JsonConnection } from "./json_connection.ts";

const POLL_MS = 50;
const PICKUP_MS = 30_000;
const CHUNK_BYTES = 256 * 1024;
const CALL = /^[\da-f-]{36}\.call$/;

/**
 * Hands `serve` each connection that is made through `folder`, until the result is disposed of.
 * `safe` is a folder on the same disk that the callers can't reach.
 */
export function listenInFolder(
  { folder, safe }: { folder: string; safe: string },
  serve: (connection: JsonConnection) => Promise<void>,
): Disposable {
  const open = new Set<JsonConnection>();
  const answer = async (connection: JsonConnection): Promise<void> => {
    open.add(connection);
    await connection.send({ admitted: true });
    await serve(connection).catch(() => {});
    await connection.drained();
    connection.close();
    open.delete(connection);
  };
  const timer = every(POLL_MS, () => {
    try {
      for (const { name } of Deno.readDirSync(folder)) {
        if (CALL.test(name)) answer(accept(join(folder, name), safe));
      }
    } catch {
      // A caller can leave anything there. One whose call is dropped sees that for itself.
    }
  });
  return {
    [Symbol.dispose](): void {
      timer[Symbol.dispose]();
      for (const connection of open) connection.close();
    },
  };
}

/** Calls whoever listens in a folder. It gives undefined if nobody does. */
export async function connectInFolder(folder: string): Promise<JsonConnection | undefined> {
  const path = join(folder, `${crypto.randomUUID()}.call`);
  const answers = Deno.openSync(`${path}.answers`, { createNew: true, read: true, write: true });
  const own = Deno.openSync(`${path}.new`, { createNew: true, write: true });
  own.lockSync(true);
  Deno.renameSync(`${path}.new`, path);
  const isWaiting = (): boolean => ifExists(() => Deno.lstatSync(path)) !== undefined;
  for (const until = Date.now() + PICKUP_MS; isWaiting() && Date.now() < until;) await sleep(10);
  if (!isWaiting()) return new JsonConnection(follow(answers), appendTo(own));
  for (const file of [answers, own]) file.close();
  for (const left of [path, `${path}.answers`]) ifExists(() => Deno.removeSync(left));
}

/** The answers are locked before the call's file goes, which is when the caller starts to read. */
function accept(path: string, safe: string): JsonConnection {
  let answers: Deno.FsFile | undefined;
  try {
    answers = take(`${path}.answers`, safe);
    if (!answers.tryLockSync(true)) throw new Error("the caller holds its own answers");
    return new JsonConnection(follow(take(path, safe)), appendTo(answers));
  } catch (thrown) {
    answers?.close();
    ifExists(() => Deno.removeSync(path, { recursive: true }));
    throw thrown;
  }
}

/** Opens a caller's file once it can no longer be swapped for a link. It stays nowhere on disk. */
function take(path: string, safe: string): Deno.FsFile {
  const moved = join(safe, crypto.randomUUID());
  Deno.renameSync(path, moved);
  try {
    const { isFile, nlink } = Deno.lstatSync(moved);
    if (!isFile || nlink !== 1) throw new Error(`${path} is not a plain file`);
    return Deno.openSync(moved, { read: true, write: true });
  } finally {
    Deno.removeSync(moved, { recursive: true });
  }
}

/** A file's own `writable` keeps small writes back. */
function appendTo(file: Deno.FsFile): WritableStream<Uint8Array> {
  return new WritableStream({
    write(bytes): void {
      for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
    },
    abort: () => file.close(),
  });
}

/** All that is written to a file, until its writer lets go of it. */
function follow(file: Deno.FsFile): ReadableStream<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  let closed = false;
  const close = (): void => {
    if (!closed) file.close();
    closed = true;
  };
  return new ReadableStream({
    async pull(stream): Promise<void> {
      for (let pause = 1; !closed; pause = Math.min(pause * 2, POLL_MS)) {
        const hasGone = file.tryLockSync(false);
        const count = file.readSync(buffer);
        if (count) return stream.enqueue(buffer.slice(0, count));
        if (hasGone) {
          close();
          stream.close();
        } else await sleep(pause);
      }
    },
    cancel: close,
  });
}
