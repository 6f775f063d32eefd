import { distance } from "npm:fastest-levenshtein@1.0.16";

/** The candidate that `word` is most likely a mistyping of, if any is near enough. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  return nearest(word, candidates)[0];
}

/** All the candidates that tie for closest. */
export function nearest(word: string, candidates: Iterable<string>): string[] {
  const typed = fold(word);
  let fewest = Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  let found: string[] = [];
  for (const candidate of new Set(candidates)) {
    const meant = fold(candidate);
    if (Math.abs(meant.length - typed.length) > fewest) continue;
    const count = slips(typed, meant);
    if (count > fewest || count >= Math.max(typed.length, meant.length)) continue;
    if (count < fewest) found = [];
    fewest = count;
    found.push(candidate);
  }
  return found;
}

/** A flag's dashes would make any two short flags look alike. */
function fold(word: string): string {
  return word.toLowerCase().replace(/^-+/, "");
}

/** Edit distance counts two swapped letters as two edits; to a typist they are one. */
function slips(typed: string, meant: string): number {
  const edits = distance(typed, meant);
  const sameLetters = edits === 2 && [...typed].sort().join("") === [...meant].sort().join("");
  return sameLetters ? 1 : edits;
}
