/** Small pieces of the sentences that lmctl writes. */

/** `1 turn`, `2 turns`. */
export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Dollars, with enough digits that a small cost doesn't read as zero. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2).replace(/(\.\d\d\d*?)0+$/, "$1")}`;
}

/** `$1.20`, `~$1.20` if any of it is estimated, or `n/a` if it isn't known. */
export function price(cost: { costUsd: number | null; costEstimated?: boolean }): string {
  return cost.costUsd === null ? "n/a" : `${cost.costEstimated ? "~" : ""}${dollars(cost.costUsd)}`;
}

/** Names with commas between them. A long list is cut short, and says by how much. */
export function someOf(names: readonly string[], most: number = 10): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return `${names.slice(0, most).join(", ")}${more}`;
}

/** The files that an agent is told of. It must mend each, so it is given more than a person is. */
export function someFiles(paths: readonly string[]): string {
  return someOf(paths, 30);
}

/** At most `limit` characters of a text, with an ellipsis if there was more. */
export function excerpt(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;
}

/** A word as it must be typed in a POSIX shell. A leading `~/` still expands. */
export function shellWord(word: string): string {
  if (word.startsWith("~/")) return `~/${shellWord(word.slice(2))}`;
  // A pattern for all letters is slow to compile, and most words have no need of it.
  const isPlain = /^[ -~]*$/.test(word)
    ? /^[\w@%+=:,./-]+$/.test(word)
    : /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word);
  return isPlain ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** An lmctl command in backticks, ready to paste. */
export function command(...words: string[]): string {
  return `\`${commandLine(...words)}\``;
}

export function commandLine(...words: string[]): string {
  return ["lmctl", ...words].map(shellWord).join(" ");
}
