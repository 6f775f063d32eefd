/** The member's side of a request: it is recorded, the person is told, and the member waits. */
import { LmctlError } from "../../error.ts";
import { notify } from "../../programs/notify/mod.ts";
import type { Ask, Caller, RunningTurn } from "../../programs/runtime/mod.ts";
import {
  addAsk,
  type AskRow,
  closeAsk,
  markNotWaiting,
  type NewAsk,
  watchStore,
} from "../../base/store/mod.ts";
import { excerpt } from "../../words.ts";
import { addedAsk, askName, describeAsk, describeOutcome } from "./open_asks.ts";

/** How long a member waits for a person after a bare `--ask`. */
export const DEFAULT_ASK_MS = 60 * 60_000;

/** A question is short enough for a person to read. */
const QUESTION_CHARS = 10_000;
const VERBS = { question: "asks", approval: "needs approval for" };

export interface Question {
  text: string;
  choices?: readonly string[];
  /** Aborts when the member stops listening. */
  gone?: AbortSignal;
}

/** What a member gets back. Without an answer, the question stays open. */
export type QuestionResult =
  | { id: string; status: "answered"; answer: string }
  | { id: string; status: "nobody_there" | "no_answer"; answer: null };

/** A tool call beyond the grant. */
export interface GuardedCall {
  tool: string;
  command?: string;
  path?: string;
  detail?: string;
}

/** Puts the calling member's question to the person, and waits for the answer if one is expected. */
export async function askQuestion(caller: Caller, question: Question): Promise<QuestionResult> {
  const { turn, askMs } = caller;
  if (!turn) {
    throw new LmctlError("invalid", "Only a member can ask, from inside its turn", {
      hint: "`lmctl asks` lists what members have asked, and `lmctl chat` asks a member",
    });
  }
  const text = turn.redact(question.text.trim());
  const choices = question.choices?.map((choice) => turn.redact(choice.trim())).filter(Boolean);
  if (text === "") throw new LmctlError("usage", "The question is empty");
  if (text.length + String(choices ?? "").length > QUESTION_CHARS) {
    throw new LmctlError("invalid", `The question is longer than ${QUESTION_CHARS} characters`, {
      hint: "shorten it, and name a file for the details",
    });
  }
  const { gone } = question;
  const row = await ask({ ...caller, turn }, { kind: "question", text, choices }, gone);
  const id = askName(row.id);
  // An answer that the member isn't there to read is kept for its next turn.
  if (row.answer === null || gone?.aborted || turn.ended) {
    return { id, status: askMs ? "no_answer" : "nobody_there", answer: null };
  }
  // It stays owed until the model shows that it has it, since lmctl or the provider may die first.
  turn.unreadAnswers.push(row.id);
  return { id, status: "answered", answer: row.answer };
}

/** Waits for the person to approve or deny a call, and gives the request as it was closed. */
export function askApproval(
  caller: Caller & { turn: RunningTurn },
  call: GuardedCall,
  withdrawn: AbortSignal,
): Promise<AskRow> {
  const { turn } = caller;
  const { tool, path } = call;
  const exact = call.command ?? [tool, path, call.detail].filter(Boolean).join(" ");
  const text = turn.redact(exact);
  // A command with a secret in it can't be stored, and so can't be allowed for good.
  const parts = text === exact ? { command: call.command, path } : {};
  return ask(caller, { kind: "approval", text, tool, ...parts }, withdrawn);
}

/** Has the `notify` command told of a new request. */
export function notifyOfAsk(caller: Caller, ask: Ask): void {
  const { member, team, id, kind } = ask;
  const text = `${member} ${VERBS[kind]}: ${excerpt(ask.text, 500)}`;
  notify(caller, { event: "asked", text, team, member, id, kind, ask });
}

async function ask(
  caller: Caller & { turn: RunningTurn },
  request: Omit<NewAsk, "memberId" | "turnId" | "owner">,
  gone?: AbortSignal,
): Promise<AskRow> {
  const { turn, askMs = 0, runtime: { store, liveness: { owner } } } = caller;
  const waitsUntil = askMs > 0 ? Math.round(Date.now() + askMs) : undefined;
  const place = { memberId: turn.member.id, turnId: turn.id, owner };
  const id = addAsk(store, { ...request, ...place, waitsUntil });
  const read = (): AskRow => addedAsk(store, id);
  const asked = describeAsk(store, read());
  turn.report({
    type: "asked",
    text: `${asked.id} ${VERBS[asked.kind]}: ${asked.text}`,
    ask: asked,
  });
  notifyOfAsk(caller, asked);
  if (waitsUntil === undefined) return read();

  const signal = gone ? AbortSignal.any([caller.signal, gone]) : caller.signal;
  try {
    for await (const _ of watchStore(store, signal)) {
      if (read().state !== "open" || turn.ended || Date.now() >= waitsUntil) break;
    }
  } catch (thrown) {
    if (!signal.aborted) throw thrown;
  }
  const row = store.transaction(() => {
    markNotWaiting(store, id);
    const state = Date.now() >= waitsUntil ? "expired" : "withdrawn";
    if (request.kind === "approval") closeAsk(store, id, { state });
    return read();
  });
  const closed = { ...asked, waiting: false, until: null };
  turn.report({ type: "ask_closed", text: `${asked.id} ${describeOutcome(row)}`, ask: closed });
  return row;
}
