import { MAX_TEAMFILE_BYTES } from "./teamfile.ts";

/** A teamfile's text, or why it has none. A BOM stays in the text, so that edits write it back. */
export function decodeTeamfile(bytes: Uint8Array): string | { problem: string; code: string } {
  if (bytes.length > MAX_TEAMFILE_BYTES) {
    return { code: "too-large", problem: "The file is larger than a teamfile's limit of 1 MiB" };
  }
  // UTF-16 without a BOM can pass for UTF-8, with a NUL beside each letter.
  if (bytes.includes(0)) return notUtf8("it looks like UTF-16 or binary data");
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const [before] = new TextDecoder().decode(bytes).split("\uFFFD", 1);
    return notUtf8(`line ${before.split(/\r\n?|\n/).length} is in another encoding`);
  }
}

function notUtf8(cause: string): { problem: string; code: string } {
  return { code: "not-utf8", problem: `The file is not UTF-8 text (${cause}); save it as UTF-8` };
}
