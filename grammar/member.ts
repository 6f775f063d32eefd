/** Works out what the pairs of a line mean. */
import { pairFor } from "./diagnostic.ts";
import { GUARD_KEYS, KEY_RULES, KEYS } from "./keys.ts";
import { closest } from "./suggest.ts";
import { aliasKey, type Line, type Member, type Pair } from "./teamfile.ts";
import { readAccess, readDollars } from "./values.ts";

/** Ordinary words that are spelt much like a key, and that people use as labels of their own. */
const OTHER_WORDS = /^(?:project|product)s?$/;

/** The member that a line declares. `defaults` comes from `defaultPairs`. */
export function readMember(line: Line, defaults: ReadonlyMap<string, Pair> = new Map()): Member {
  const own = pairsByKey(line);
  const given = (key: string): string => own.get(key)?.value.trim() ?? "";
  // A pointer stands for another team's Lead, which has its own team's defaults.
  const isPointer = given("teamfile") !== "" && given("provider") === "";
  const inherited = [...isPointer ? [] : defaults].filter(([key, { value }]) =>
    !own.has(key) && !(key === "reviewer" && aliasKey(value) === aliasKey(given("alias")))
  );
  const member: Member = {
    alias: "",
    provider: "",
    allow: [],
    unconfined: [],
    expose: [],
    worktree: false,
    protect: [],
    copy: [],
    mcp: [],
    fallback: [],
    span: line.span,
    pairs: line.pairs,
    inherited: inherited.map(([, pair]) => pair),
  };
  for (const [key, { value }] of [...own, ...inherited]) {
    if (value.trim()) Object.assign(member, KEY_RULES.get(key)?.read(value.trim(), value));
  }
  if (!isPointer) delete member.teamfile;
  return member;
}

/** The pairs of a `_DEFAULTS_` line that members can inherit, by the key that each sets. */
export function defaultPairs(line: Line | undefined): Map<string, Pair> {
  const pairs = [...line ? pairsByKey(line) : []];
  return new Map(pairs.filter(([key, { value }]) => value.trim() && !KEY_RULES.get(key)?.ownOnly));
}

/**
 * The limit that a misspelt key, as in `acess=read`, was meant to set. An unknown key is only a
 * warning, so ignoring this one would run the member with more than its author gave it.
 */
export function meantLimit({ key, value }: Pair): "access" | "budget" | undefined {
  if (KEYS.has(key)) return undefined;
  const meant = closest(key, KEYS.keys());
  if (meant === "access" && readAccess(value) === "read") return meant;
  if (meant === "budget" && readDollars(value) !== undefined) return meant;
  return undefined;
}

/** Which of `check`, `reviewer` and `protect` a key is, or was probably meant to be. */
export function meantGuard(key: string): string | undefined {
  if (OTHER_WORDS.test(key)) return undefined;
  const meant = closest(key, KEYS.keys()) ??
    key.match(/^(check|protect)(?:ed|s)?[-_.]?(?:cmd|command|with|paths?|files?|globs?)$/)?.[1] ??
    (/^review(?:ed)?[-_.]?by$/.test(key) ? "reviewer" : undefined);
  return GUARD_KEYS.find((guard) => guard === meant);
}

/** The pair that decides each known key. The first wins, and a misspelt limit fills a gap. */
function pairsByKey(line: Line): Map<string, Pair> {
  const found = new Map<string, Pair>();
  for (const key of KEYS.keys()) {
    const pair = pairFor(line, key);
    if (pair) found.set(key, pair);
  }
  for (const pair of line.pairs) {
    const limit = meantLimit(pair);
    if (limit && !found.get(limit)?.value.trim()) found.set(limit, pair);
  }
  return found;
}
