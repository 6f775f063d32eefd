import { LmctlError } from "../../error.ts";
import { type Ask, type Caller, isOperator, senderOf } from "../../programs/runtime/mod.ts";
import { askById, type AskRow, type AskState, closeAsk, Store } from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { allowAlways } from "./allow_always.ts";
import { askName, describeAsk, describeOutcome, isOpen } from "./open_asks.ts";

/** A person's answer: a text for a question, and a yes or a no for an approval. */
export type Answer =
  | { type: "answer"; text: string }
  | { type: "approve"; always?: boolean }
  | { type: "deny"; reason?: string };

/** Answers an open request, and gives it as it was. The first answer wins. */
export function answerAsk(caller: Caller, id: string, answer: Answer): Ask {
  const { store } = caller.runtime;
  if (!isOperator(caller) || senderOf(caller)) {
    throw new LmctlError("access_denied", "Only a person can answer a request", {
      hint: "say in your reply that it is open",
    });
  }
  if (answer.type === "answer" && answer.text.trim() === "") {
    throw new LmctlError("usage", "The answer is empty");
  }
  return store.transaction(() => {
    const row = findOpen(store, id);
    const ask = describeAsk(store, row);
    refuseWrongKind(ask, answer);
    if (answer.type === "approve" && answer.always) allowAlways(caller, row);
    closeAsk(store, row.id, outcomeOf(answer));
    return ask;
  });
}

function findOpen(store: Store, id: string): AskRow {
  const number = id.trim().match(/^(?:ask_)?(\d{1,15})$/i)?.[1];
  const row = number === undefined ? undefined : askById(store, Number(number));
  const hint = "`lmctl asks` lists what is open";
  if (!row) throw new LmctlError("invalid", `There is no request "${id}"`, { hint });
  if (isOpen(row)) return row;
  throw new LmctlError("invalid", `${askName(row.id)} is closed: ${describeOutcome(row)}`, {
    hint,
  });
}

function refuseWrongKind({ id, kind }: Ask, { type }: Answer): void {
  if ((kind === "question") === (type === "answer")) return;
  throw kind === "question"
    ? new LmctlError("invalid", `${id} is a question`, {
      hint: `run \`lmctl answer ${id} "TEXT"\``,
    })
    : new LmctlError("invalid", `${id} is an approval`, {
      hint: `run ${command("approve", id)} or ${command("deny", id)}`,
    });
}

function outcomeOf(answer: Answer): { state: AskState; answer?: string } {
  if (answer.type === "answer") return { state: "answered", answer: answer.text };
  if (answer.type === "deny") return { state: "denied", answer: answer.reason || undefined };
  return { state: answer.always ? "always" : "approved" };
}
