/** What an item of the "needs you" list is, and the pieces that items are made from. */
import type { ErrorKind } from "../error.ts";
import { excerpt } from "../words.ts";

/** The most urgent first: the first two hold a member up, and the next ones stop all its work. */
export const NEED_KINDS = [
  "question",
  "approval",
  "login",
  "cap",
  "settings",
  "run",
  "teamfile",
  "task",
  "op",
  "turn",
  "mail",
] as const;

/** Something that stays as it is until a person acts. */
export interface Need {
  /** The same for as long as it is the same trouble. A new failure of the same work has a new id. */
  id: string;
  kind: typeof NEED_KINDS[number];
  /** The teamfile's path, or null for a flow without one, a cap on all teams, and the settings. */
  team: string | null;
  /** It names the trouble, such as "Task t3 failed". */
  headline: string;
  /** It fits on one line. */
  cause: string;
  errorKind: ErrorKind | null;
  since: number;
  /** What to run, ready to paste. */
  commands: string[];
  /** What it is about: an alias, a task's id, a flow and its op, a message, or a question. */
  member?: string;
  task?: string;
  flow?: number;
  folder?: string;
  op?: string;
  message?: string;
  ask?: string;
}

export interface NeedScope {
  /** Failed turns and flows from before this moment are left out. Failed tasks never are. */
  since: number;
  /** If it is given, only this team's needs are listed. */
  team?: string;
  /** Where the commands will be typed. Without it, they have whole paths. */
  cwd?: string;
}

export const CAUSE_CHARS = 400;

/** A failure that is a bad login or a cap is listed as that, whatever work met it. */
export function kindOfFailure(errorKind: ErrorKind | null, otherwise: Need["kind"]): Need["kind"] {
  if (errorKind === "auth_required") return "login";
  return errorKind === "budget_exceeded" ? "cap" : otherwise;
}

/** An error's message on one line, without the words that only repeat who failed. */
export function causeIn(message: string | null): string {
  const [first, ...evidence] = (message ?? "").trim().split(/\r?\n/);
  const what = first.replace(
    /^(After \d+ rounds?, \S+'s work|Its work) |^\S+ turn failed \(\w+\): /,
    "",
  );
  const lines = evidence.filter((line) =>
    /[\p{L}\p{N}]/u.test(line) && !/^\W*verdict\W|^\s+at .*:\d+\)?$/i.test(line)
  );
  // A check's output ends with what matters, and a review begins with it. commitlint first
  // quotes the message, and then marks each broken rule.
  const telling = what.includes("failed its check")
    ? lines.findLast((line) => /fail|error|not ok/i.test(line)) ?? lines.at(-1)
    : lines.find((line) => what.includes("commit-msg") && line.startsWith("✖")) ?? lines[0];
  const brief = what.replace(/^failed its check: |^was (?=rejected)/, "");
  return excerpt(`${brief} ${telling ?? ""}`.replace(/\s+/g, " ").trim(), CAUSE_CHARS);
}
