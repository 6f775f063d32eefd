import { LmctlError, reasonOf } from "../../team/error.ts";
import { checkSize } from "../../team/talk/mail/mod.ts";
import { fileText } from "../../team/base/platform/mod.ts";

/** Reads a message from a file, or with `-` from standard input. It stops at the size limit. */
export async function readInput(path: string): Promise<string> {
  // Deno keeps /dev/stdin for programs that have every permission.
  const piped = path === "-" || path === "/dev/stdin";
  const name = piped ? "standard input" : path;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    for await (const chunk of (piped ? Deno.stdin : await Deno.open(path)).readable) {
      checkSize(size += chunk.length);
      chunks.push(chunk);
    }
  } catch (thrown) {
    if (thrown instanceof LmctlError) throw thrown;
    throw new LmctlError("invalid", `Cannot read ${name}: ${reasonOf(thrown)}`);
  }
  return fileText(await new Blob(chunks).bytes(), name, { allowNul: true });
}
