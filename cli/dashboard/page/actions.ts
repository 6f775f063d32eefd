/** Drafts, and the requests that change something. Both are kept by their subject. */
import { asRequestError, type Query, request } from "./api.ts";
import { keepQuietly, kept } from "./kept.ts";
import { type Attempt, type Draft, state, update } from "./store.ts";

const SAFE_TO_REPEAT = "Sending the same text again is safe: it can't run twice.";

export interface Action {
  route: string;
  query: Query;
  /** Whether the subject's draft goes with it. The box is emptied once the relay has taken it. */
  withDraft?: boolean;
  /** What is sent in place of a draft. */
  body?: string;
}

export function draftOf(subject: string): string {
  return state.drafts[subject]?.text ?? "";
}

export function setDraft(subject: string, text: string): void {
  keepDraft(subject, text ? { text, key: crypto.randomUUID() } : undefined);
}

function keepDraft(subject: string, draft?: Draft): Draft | undefined {
  update({ drafts: { ...state.drafts, [subject]: draft } });
  keepQuietly("drafts", state.drafts);
  return draft;
}

/** Takes up the drafts that this tab had before it was reloaded. */
export function restoreDrafts(): void {
  update({ drafts: kept("drafts", {}) });
}

export function attemptOn(subject: string): Attempt {
  return state.attempts[subject] ?? { pending: [] };
}

export function updateAttempt(subject: string, change: Partial<Attempt>): void {
  update({ attempts: { ...state.attempts, [subject]: { ...attemptOn(subject), ...change } } });
}

/** With other comments beside it a note is a new request, which mustn't get the last one's answer. */
function draftToSend(subject: string, body?: string): Draft | undefined {
  const draft = state.drafts[subject];
  if (!draft || draft.body === body) return draft;
  return keepDraft(subject, { text: draft.text, key: crypto.randomUUID(), body });
}

/** Asks the relay to do something. If it doesn't, this gives nothing and the attempt says why. */
export async function act<Answer>(subject: string, action: Action): Promise<Answer | undefined> {
  const { route, withDraft } = action;
  const { pending } = attemptOn(subject);
  if (pending.includes(route)) return undefined;
  const draft = withDraft ? draftToSend(subject, action.body) : undefined;
  const query = { ...action.query, ...draft && { key: draft.key } };
  updateAttempt(subject, { pending: [...pending, route], error: undefined, note: undefined });
  try {
    const body = action.body ?? draft?.text;
    const answer = await request<Answer>(route, query, { method: "POST", body });
    // What was typed meanwhile stays.
    const typed = draftOf(subject);
    if (draft && typed.startsWith(draft.text)) setDraft(subject, typed.slice(draft.text.length));
    return answer;
  } catch (thrown) {
    const { kind, message } = asRequestError(thrown);
    const said = kind === "unanswered" && draft ? `${message} ${SAFE_TO_REPEAT}` : message;
    updateAttempt(subject, { error: { message: said, busy: kind === "busy" } });
    return undefined;
  } finally {
    const others = attemptOn(subject).pending.filter((other) => other !== route);
    updateAttempt(subject, { pending: others, answeredAt: Date.now() });
  }
}
