const SHOWN = 10;

/** Paths as a list for a message. A long list is cut short, and says by how much. */
export function someOf(paths: readonly string[]): string {
  const more = paths.length > SHOWN ? ` and ${paths.length - SHOWN} more` : "";
  return `${paths.slice(0, SHOWN).join(", ")}${more}`;
}
