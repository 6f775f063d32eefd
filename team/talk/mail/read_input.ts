/** Reads what a caller sends. Each stops at its size limit, since a stream may have no end. */
import { fileText } from "../../base/platform/mod.ts";
import { LmctlError, reasonOf } from "../../error.ts";
import { checkSize } from "./size_limit.ts";

const MAX_ATTACHMENT_BYTES = 20 * 1024 * 1024;

/** Reads a message from a file, or with `-` from standard input. */
export async function readInput(path: string): Promise<string> {
  return fileText(await readFile(path, "read", checkSize), nameOf(path), { allowNul: true });
}

/** Reads a file to attach, or with `-` standard input. */
export function readAttachment(path: string): Promise<Uint8Array> {
  return readFile(path, "attach", (bytes) => checkAttachmentSize(nameOf(path), bytes));
}

/** Reads a message from the body of a request. */
export async function bodyOf({ body }: Request): Promise<string> {
  return body ? new TextDecoder().decode(await readAll(body, checkSize)) : "";
}

/** Refuses an attachment of too many bytes. */
export function checkAttachmentSize(name: string, bytes: number): void {
  if (bytes <= MAX_ATTACHMENT_BYTES) return;
  throw new LmctlError("invalid", `Cannot attach ${name}: it is over the limit of 20 MiB`, {
    hint: "put it in the member's folder, and name it in the message",
  });
}

async function readFile(
  path: string,
  verb: string,
  check: (bytes: number) => void,
): Promise<Uint8Array> {
  try {
    return await readAll((isPiped(path) ? Deno.stdin : await Deno.open(path)).readable, check);
  } catch (thrown) {
    if (thrown instanceof LmctlError) throw thrown;
    throw new LmctlError("invalid", `Cannot ${verb} ${nameOf(path)}: ${reasonOf(thrown)}`);
  }
}

async function readAll(
  stream: ReadableStream<Uint8Array<ArrayBuffer>>,
  check: (bytes: number) => void,
): Promise<Uint8Array> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of stream) {
    check(size += chunk.length);
    chunks.push(chunk);
  }
  return new Blob(chunks).bytes();
}

/** Deno keeps /dev/stdin for programs that have every permission. */
function isPiped(path: string): boolean {
  return path === "-" || path === "/dev/stdin";
}

function nameOf(path: string): string {
  return isPiped(path) ? "standard input" : path;
}
