/** What the fuzz tests put in the place of a field, and how. */
import * as fc from "fast-check";

const JUNK_TEXTS = ["", "constructor", "__proto__", "../..", "a\0b", "\ud800", "x".repeat(5000)];
export const junk = fc.oneof(
  fc.constantFrom(...JUNK_TEXTS),
  fc.constantFrom(undefined, null, true, -1, 0.5, 1e308, [], [null], {}),
  fc.jsonValue({ maxDepth: 2 }),
);

export function pathsIn(value: unknown): string[][] {
  if (typeof value !== "object" || !value) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    [[], ...pathsIn(inner)].map((path) => [key, ...path])
  );
}

export function withValue(row, [key, ...path]: string[], value: unknown) {
  const copy = structuredClone(row);
  copy[key] = path.length > 0 ? withValue(row[key], path, value) : value;
  return copy;
}
