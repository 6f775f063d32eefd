/** The longest line that is kept. It fits an 8 MiB message in which JSON escapes every byte. */
export const MAX_LINE_CHARS = 50 * 1024 * 1024;

/**
 * Splits a stream into lines, a batch for each chunk. A line past the limit is dropped as it
 * arrives, so memory stays bounded whatever the other side sends, and `dropped` is called.
 */
export async function* readLines(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  limit: () => number = () => MAX_LINE_CHARS,
  dropped?: () => void,
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let partial: string | undefined = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = decoder.decode(chunk.value, { stream: true }).split("\n");
    if (partial === undefined || partial.length + lines[0].length > limit()) {
      if (partial !== undefined) dropped?.();
      partial = undefined;
      lines.shift();
    } else {
      lines[0] = partial + lines[0];
    }
    partial = lines.pop();
    if (lines.length > 0) yield lines;
  }
  if (partial) yield [partial];
}
