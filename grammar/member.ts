/** From the pairs of a line to what they mean. */
import { pairFor } from "./diagnostic.ts";
import { KEYS } from "./keys.ts";
import { closest } from "./suggest.ts";
import type { Member, Pair, Span } from "./teamfile.ts";
import { readAccess, readDollars, readSwitch } from "./values.ts";

/** A template's blank, such as `{{model}}`. */
export const PLACEHOLDER = /\{\{[^{}\r\n]*\}\}/;

export function readMember(line: { span: Span; pairs: Pair[] }): Member {
  const value = (key: string) => pairFor(line, key)?.value.trim() || undefined;
  const provider = value("provider")?.toLowerCase() ?? "";
  const sessionId = value("sessionid");
  const limit = (key: string) => value(key) ?? line.pairs.find((p) => meantLimit(p) === key)?.value;
  return {
    alias: value("alias") ?? "",
    provider,
    model: value("model"),
    effort: value("effort"),
    sessionId: sessionId && PLACEHOLDER.test(sessionId) ? undefined : sessionId,
    sessionDir: value("sessiondir") && pairFor(line, "sessiondir")?.value,
    role: value("role"),
    teamfile: provider ? undefined : value("teamfile"),
    access: readAccess(limit("access") ?? ""),
    allow: readCommands(value("allow") ?? ""),
    budget: readDollars(limit("budget") ?? ""),
    worktree: readSwitch(value("worktree") ?? "") ?? false,
    check: value("check"),
    reviewer: value("reviewer"),
    protect: readCommands(value("protect") ?? ""),
    setup: value("setup"),
    copy: readCommands(value("copy") ?? ""),
    span: line.span,
    pairs: line.pairs,
  };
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

/** With a no-break space in it, a prefix would match no command. */
function readCommands(value: string): string[] {
  return value.split(",").map((command) => command.replace(/\s+/g, " ").trim()).filter(Boolean);
}
