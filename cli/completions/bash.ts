/** bash hands over the line as it was typed, and inserts a candidate without quoting it. */

const PIECE = /\\(.?)|'([^']*)('?)|"((?:\\.?|[^"\\])*)("?)|(\s+)|./gs;

/** A line's words without their quotes, and the quote that is still open at its end. */
export function splitLine(line: string): { words: string[]; quote: string } {
  const words = [""];
  let quote = "";
  for (const [piece, escaped, single, closed, double, shut, space] of line.matchAll(PIECE)) {
    const unquoted = escaped ?? single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? piece;
    if (space) words.push("");
    else words[words.length - 1] += unquoted;
    quote = (closed ?? shut) === "" ? piece[0] : "";
  }
  return { words, quote };
}

/** What to insert after `kept`, the line up to its last `:`, `=`, space or open quote. */
export function insertion(candidate: string, kept: string): string {
  const { words, quote } = splitLine(kept);
  const rest = candidate.slice(words[words.length - 1].length);
  if (quote === "'") return rest.replaceAll("'", "'\\''");
  if (quote === '"') return rest.replace(/[$`"\\]/g, "\\$&").replaceAll("!", '"\\!"');
  return rest.replace(/[ !"#$&'()*;<>?[\\\]^`{|}]|^~(?!\/)/g, "\\$&");
}
