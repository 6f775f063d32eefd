/** The message box, with Send, Stop and Refresh. */
import { act } from "./api.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { nameOf } from "./format.ts";
import { notice } from "./parts.ts";
import { settleScroll } from "./scroll.ts";
import { state } from "./state.ts";

type Action = Parameters<typeof act>[0];

/** What is under way with one member. It outlasts a look at another. */
interface Draft {
  text: string;
  pending: Set<Action>;
  confirming?: boolean;
  error?: string;
  /** The last message, kept until its turn has ended well. */
  sent?: { turnId: number; text: string };
}

const drafts = new Map<string, Draft>();

export function composer(address: string): Tag {
  const draft = draftOf(address);
  const turns = state.views.transcript?.turns ?? [];
  takeBackIfFailed(draft);
  const name = nameOf(address);
  const input = ({ target }: Event): void => {
    if (target instanceof HTMLTextAreaElement) draft.text = target.value;
    settleScroll();
  };
  const keydown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send(address);
  };
  const toggle = (): void => {
    draft.confirming = !draft.confirming && !draft.pending.has("refresh");
    state.draw();
  };
  const button = (action: Action, labels: [string, string], click: () => void): Tag => {
    const pending = draft.pending.has(action);
    // A button that is really disabled would drop the focus.
    const attrs = { "aria-disabled": pending && "true" };
    return h(`button.${action}`, { attrs, on: { click } }, labels[Number(pending)]);
  };
  const refresh = (): void => {
    draft.confirming = false;
    document.querySelector<HTMLElement>("button.refresh")?.focus();
    attempt("refresh", address);
  };
  const question: Child = draft.confirming &&
    el(
      "p.notice.amber",
      `A new session keeps nothing of this conversation. ${name} will know only what is in durable-memory/.`,
    );
  return el(
    "div.composer",
    notice("red", draft.error),
    question,
    h("textarea", {
      attrs: { "aria-label": `Message to ${name}`, "placeholder": `Message ${name}…`, "rows": 2 },
      on: { input, keydown },
    }),
    el(
      "div.buttons",
      // Cancel takes Refresh's place and its focus, so that pressing twice ends no session.
      button("refresh", [draft.confirming ? "Cancel" : "Refresh", "Refreshing…"], toggle),
      draft.confirming && h("button.confirm", { on: { click: refresh } }, "Start a new session"),
      !draft.confirming &&
        turns.some(({ state }) => state === "running") &&
        button("stop", ["Stop", "Stopping…"], () => attempt("stop", address)),
      button("chat", ["Send", "Sending…"], () => send(address)),
    ),
  );
}

/** Puts the draft in the box, if it was changed by anything but typing. */
export function settleComposer(): void {
  const box = document.querySelector("textarea");
  const { text } = draftOf(state.place.member ?? "");
  if (box && box.value !== text) box.value = text;
}

function draftOf(address: string): Draft {
  const draft = drafts.get(address) ?? { text: "", pending: new Set<Action>() };
  drafts.set(address, draft);
  return draft;
}

async function send(address: string): Promise<void> {
  const draft = draftOf(address);
  const { text } = draft;
  const answer = text.trim() && await attempt("chat", address, text);
  if (!answer) return;
  if (draft.text.startsWith(text)) draft.text = draft.text.slice(text.length);
  draft.sent = answer.turnId ? { turnId: answer.turnId, text } : undefined;
  document.querySelector(".panel .log")?.scrollTo({ top: 2 ** 30 });
}

async function attempt(
  action: Action,
  address: string,
  text?: string,
): Promise<Awaited<ReturnType<typeof act>> | undefined> {
  const draft = draftOf(address);
  if (draft.pending.has(action)) return;
  draft.pending.add(action);
  draft.error = undefined;
  if (action === "stop") draft.sent = undefined;
  state.draw();
  try {
    return await act(action, address, text);
  } catch (thrown) {
    draft.error = thrown instanceof Error ? thrown.message : String(thrown);
  } finally {
    draft.pending.delete(action);
    state.draw();
  }
}

function takeBackIfFailed(draft: Draft): void {
  const { sent } = draft;
  const turn = state.views.transcript?.turns.find(({ id }) => id === sent?.turnId);
  if (!sent || !turn || turn.state === "running") return;
  draft.sent = undefined;
  if (turn.state === "ok" || draft.text !== "") return;
  draft.text = sent.text;
  draft.error = "That turn failed, so its message is back in the box.";
}
