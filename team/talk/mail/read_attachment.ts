import { LmctlError, reasonOf } from "../../error.ts";

const MAX_BYTES = 20 * 1024 * 1024;

/** Reads a file to attach, or with `-` standard input. It stops at the size limit. */
export async function readAttachment(path: string): Promise<Uint8Array> {
  // Deno keeps /dev/stdin for programs that have every permission.
  const piped = path === "-" || path === "/dev/stdin";
  const name = piped ? "standard input" : path;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    for await (const chunk of (piped ? Deno.stdin : await Deno.open(path)).readable) {
      checkAttachmentSize(name, size += chunk.length);
      chunks.push(chunk);
    }
  } catch (thrown) {
    if (thrown instanceof LmctlError) throw thrown;
    throw new LmctlError("invalid", `Cannot attach ${name}: ${reasonOf(thrown)}`);
  }
  return new Blob(chunks).bytes();
}

/** Refuses an attachment of too many bytes. */
export function checkAttachmentSize(name: string, bytes: number): void {
  if (bytes <= MAX_BYTES) return;
  throw new LmctlError("invalid", `Cannot attach ${name}: it is over the limit of 20 MiB`, {
    hint: "put it in the member's folder, and name it in the message",
  });
}
