/** Which checks apply to some work, and what a reviewer's reply means. */
import { COMMIT_MARK } from "./commit_message.ts";
import type { Grant } from "./grant.ts";

/** What work must pass to be done. */
export interface Checks {
  /** Shell commands. */
  commands: readonly string[];
  /** The addresses of the members that must approve. */
  reviewers: readonly string[];
  /** Globs for the paths that it may not change. */
  protect: readonly string[];
}

/** The checks that a call asks for, by its flags, its op or its task. */
export interface AskedChecks extends Partial<Checks> {
  rounds?: number;
  /** The member's own keys that don't apply. Only an operator's flag replaces one. */
  replaces?: readonly ("check" | "reviewer")[];
}

export const DEFAULT_ROUNDS = 3;

/** What was asked for always applies. The member's own keys apply if it `changed` files. */
export function checksFor(asked: AskedChecks, grant: Grant, changed: boolean): Checks {
  const own = (key: "check" | "reviewer"): string[] =>
    changed && grant[key] && !asked.replaces?.includes(key) ? [grant[key]] : [];
  return {
    commands: union(own("check"), asked.commands),
    reviewers: union(own("reviewer"), asked.reviewers),
    protect: union(changed ? grant.protect : [], asked.protect),
  };
}

export function hasChecks({ commands, reviewers, protect }: Checks): boolean {
  return commands.length + reviewers.length + protect.length > 0;
}

/** Both sets of checks. Where they give different `rounds`, the second's count. */
export function combineChecks(first: AskedChecks, second: AskedChecks): AskedChecks {
  return {
    commands: union(first.commands, second.commands),
    reviewers: union(first.reviewers, second.reviewers),
    protect: union(first.protect, second.protect),
    rounds: second.rounds ?? first.rounds,
    replaces: union(first.replaces, second.replaces),
  };
}

/** The reason that an agent gives for giving up, on a last line of `STUCK: reason`. */
export function stuckReasonIn(reply: string): string | undefined {
  // It is asked to end with a commit message, and may add one though it has given up.
  const [said] = [reply, reply.split(COMMIT_MARK)[0]]
    .flatMap((text) => lastLineOf(text).match(/^[*_`]*stuck[*_`]*\s*:[*_`]*(.*)$/i)?.[1] ?? []);
  return said?.replace(/[*`]+$/, "").trim().replace(/^$/, "it gave no reason");
}

/** The verdict on the last line of a review. */
export function verdictIn(review: string): "approve" | "reject" | undefined {
  const last = lastLineOf(review);
  if (last.length > 200) return undefined;
  const words = last.replace(/[*_`]/g, "").trim().toLowerCase();
  const said = words.match(/^verdict\s*:\s*(approved?|reject(?:ed)?)[.!]?$/)?.[1];
  return said === undefined ? said : said.startsWith("approve") ? "approve" : "reject";
}

/** A reply's last line without its heading mark or bullet. One in an open code block is none. */
function lastLineOf(reply: string): string {
  const lines = reply.trimEnd().split(/\r\n?|\n/);
  if (lines.filter((line) => /^\s*(```|~~~)/.test(line)).length % 2 === 1) return "";
  return lines[lines.length - 1].replace(/^\s*(#+|[-*]) /, "").trim();
}

function union<T>(first: readonly T[] = [], second: readonly T[] = []): T[] {
  return [...new Set([...first, ...second])];
}
