/**
 * The Language Server Protocol's framing. The reference library does this over Node's streams,
 * whose import would slow the start of every command in the bundle.
 */
import { LmctlError } from "../../team/error.ts";

/** Room for a teamfile at its limit, however it is escaped. */
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
const MAX_HEADER_BYTES = 1024;

/** The body of each message in a stream. */
export async function* readMessages(input: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let header = "";
  let body: Uint8Array | undefined;
  let filled = 0;
  for await (const chunk of input) {
    for (let at = 0; at < chunk.length;) {
      if (body) {
        const part = chunk.subarray(at, at + body.length - filled);
        body.set(part, filled);
        filled += part.length;
        at += part.length;
      } else {
        header += String.fromCharCode(chunk[at++]);
        if (!header.endsWith("\r\n\r\n") && header.length <= MAX_HEADER_BYTES) continue;
        body = new Uint8Array(contentLength(header));
      }
      if (filled < body.length) continue;
      yield new TextDecoder().decode(body);
      [header, body, filled] = ["", undefined, 0];
    }
  }
}

/** A message, ready to write. */
export function frame(message: object): string {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return `Content-Length: ${new TextEncoder().encode(body).length}\r\n\r\n${body}`;
}

function contentLength(header: string): number {
  const length = Number(header.match(/^Content-Length: *(\d+)\r$/im)?.[1]);
  if (length <= MAX_MESSAGE_BYTES && header.length <= MAX_HEADER_BYTES) return length;
  throw new LmctlError("invalid", "Expected a message with a Content-Length of at most 16 MiB", {
    hint: "`lmctl lsp` is for an editor to start, not for typing into",
  });
}
