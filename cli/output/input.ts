import { LmctlError, reasonOf } from "../../team/error.ts";
import { checkSize } from "../../team/talk/mail/mod.ts";

/** Reads a message from a file, or with `-` from standard input. It stops at the size limit. */
export async function readInput(path: string): Promise<string> {
  // Deno keeps /dev/stdin for programs that have every permission.
  const piped = path === "-" || path === "/dev/stdin";
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  let size = 0;
  try {
    for await (const chunk of (piped ? Deno.stdin : await Deno.open(path)).readable) {
      checkSize(size += chunk.length);
      text += decoder.decode(chunk, { stream: true });
    }
    return text + decoder.decode();
  } catch (thrown) {
    if (thrown instanceof LmctlError) throw thrown;
    const reason = thrown instanceof TypeError ? "it isn't UTF-8 text" : reasonOf(thrown);
    throw new LmctlError("invalid", `Cannot read ${piped ? "standard input" : path}: ${reason}`);
  }
}
