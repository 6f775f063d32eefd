import { MAX_TEAMFILE_BYTES } from "./teamfile.ts";

export interface DecodeOptions {
  /** Whether a BOM stays in the text, so that an edit writes it back. */
  keepBom?: boolean;
  /** Whether the text may hold a NUL after its first character, as a message may. */
  allowNul?: boolean;
}

/** The text of a file that a person saved, or the cause of its not being UTF-8 text. */
export function decodeText(
  bytes: Uint8Array,
  { keepBom = false, allowNul = false }: DecodeOptions = {},
): string | { cause: string } {
  // UTF-16 without a BOM can pass for UTF-8, with a NUL beside each letter.
  if ((allowNul ? bytes.subarray(0, 2) : bytes).includes(0)) {
    return { cause: "it looks like UTF-16 or binary data" };
  }
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepBom }).decode(bytes);
  } catch {
    if (bytes.includes(0)) return { cause: "it looks like UTF-16 or binary data" };
    const [before] = new TextDecoder().decode(bytes).split("\uFFFD", 1);
    return { cause: `line ${before.split(/\r\n?|\n/).length} is in another encoding` };
  }
}

/** A teamfile's text, or why it has none. */
export function decodeTeamfile(bytes: Uint8Array): string | { problem: string; code: string } {
  if (bytes.length > MAX_TEAMFILE_BYTES) {
    return { code: "too-large", problem: "The file is larger than a teamfile's limit of 1 MiB" };
  }
  const text = decodeText(bytes, { keepBom: true });
  if (typeof text === "string") return text;
  const problem = `The file is not UTF-8 text (${text.cause}); save it as UTF-8`;
  return { code: "not-utf8", problem };
}
