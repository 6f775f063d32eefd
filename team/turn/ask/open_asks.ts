import { isAlive } from "../../base/locks/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Ask, Caller } from "../../programs/runtime/mod.ts";
import { askById, type AskRow, memberById, openAskRows, Store } from "../../base/store/mod.ts";
import { isoTime } from "../../time.ts";
import { excerpt } from "../../words.ts";

export interface AskFilter {
  /** A teamfile's real path. */
  team?: string;
  memberId?: number;
}

/** The requests that can still be answered, oldest first. It changes nothing. */
export function openAsks(store: Store, { team, memberId }: AskFilter = {}): Ask[] {
  return openAskRows(store)
    .filter((row) => (memberId ?? row.memberId) === row.memberId && isOpen(row))
    .map((row) => describeAsk(store, row))
    .filter((ask) => (team ?? ask.team) === ask.team);
}

/** The same, for a caller that doesn't hold the store. */
export function listAsks({ runtime }: Caller, filter?: AskFilter): Ask[] {
  return openAsks(runtime.store, filter);
}

/** The request that a member is waiting on in the midst of its turn, if there is one. */
export function askAwaitedBy(store: Store, memberId: number): Ask | undefined {
  return openAsks(store, { memberId }).find(({ waiting }) => waiting);
}

/** What keeps a member's work from going on: a question, or an approval of the work itself. */
export function openAsksOfWork(store: Store, memberId: number): Ask[] {
  return openAskRows(store).filter((row) => row.memberId === memberId && outlivesTurn(row))
    .map((row) => describeAsk(store, row));
}

/** The approval of a tool call dies with the process that waits for it. */
export function isOpen(row: AskRow): boolean {
  return row.state === "open" && (outlivesTurn(row) || isAlive(row.owner));
}

function outlivesTurn({ kind, subject }: AskRow): boolean {
  return kind === "question" || subject !== null;
}

export function describeAsk(store: Store, row: AskRow): Ask {
  const { alias, team } = memberById(store, row.memberId);
  const waiting = row.waitsUntil !== null && isAlive(row.owner);
  return {
    id: askName(row.id),
    kind: row.kind,
    member: alias,
    team,
    text: row.kind === "approval" ? visible(row.text) : row.text,
    since: new Date(row.since).toISOString(),
    waiting,
    until: waiting ? isoTime(row.waitsUntil) : null,
    choices: JSON.parse(row.choicesJson),
    tool: row.tool,
    command: row.command,
    path: row.path,
  };
}

/** The row of a request that was just added. */
export function addedAsk(store: Store, id: number): AskRow {
  const row = askById(store, id);
  if (!row) throw new LmctlError("storage", `${askName(id)} is gone from the store`);
  return row;
}

/** What became of a request that nobody waits for any more. */
export function describeOutcome({ kind, state, answer, subject }: AskRow): string {
  return {
    open: kind === "question" ? "no answer yet" : "its turn has ended",
    answered: `answered: ${excerpt(answer ?? "", 500)}`,
    approved: "approved",
    always: "approved for good",
    denied: answer ? `denied: ${excerpt(answer, 500)}` : "denied",
    expired: "denied, as nobody answered in time",
    withdrawn: subject ? "that work no longer waits" : "its call no longer waits",
  }[state];
}

/** The id that people use. */
export function askName(id: number): string {
  return `ask_${id}`;
}

/** Spells out each character that could hide a part of a command, or change how it reads. */
function visible(text: string): string {
  const named: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  return text.replace(/(?! )[\p{Cc}\p{Cf}\p{Z}]/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return named[character] ?? (code.length > 2 ? `\\u{${code}}` : `\\x${code.padStart(2, "0")}`);
  });
}
