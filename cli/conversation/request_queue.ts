import { type Answer, answerAsk } from "../../team/turn/ask/mod.ts";
import type { Ask, Caller } from "../../team/programs/runtime/mod.ts";
import { askLines } from "../ask/view.ts";
import type { Channel } from "../output/channel.ts";
import { printError } from "../output/errors.ts";
import { labelled, type Text } from "../output/text.ts";
import type { RequestActivity } from "./prompt_hook.ts";

/** The requests that wait for the person at this terminal. They are put to them one at a time. */
export class RequestQueue {
  readonly #channel: Channel;
  #waiting: Ask[] = [];
  /** The request that the next line answers. */
  current?: Ask;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  hear({ type, text, ask }: RequestActivity): void {
    if (type === "asked") return void this.#waiting.push(ask);
    this.#remove(ask);
    this.#channel.progress(labelled("notice", text));
  }

  /** Shows the oldest request, unless it is already shown. */
  showNext(): void {
    if (this.current || this.isEmpty) return;
    [this.current] = this.#waiting;
    this.#channel.err(requestText(this.current));
  }

  /** What can be typed in answer to the current request. */
  help(): string | undefined {
    if (!this.current) return undefined;
    const { kind, choices, command, member } = this.current;
    if (kind === "question") {
      return `Answer ${member}${choices.length > 0 ? " with a number, or in your own words" : ""}`;
    }
    return `Type y (yes), ${command === null ? "" : "a (always), "}n, or n and a reason`;
  }

  /** Answers the current request. If the line is no answer, the request stays. */
  answer(operator: Caller, line: string): void {
    const ask = this.current;
    if (!ask) return;
    const answer = readAnswer(ask, line);
    if (!answer) return this.#channel.err(labelled("hint", `that is no answer. ${this.help()}`));
    try {
      answerAsk(operator, ask.id, answer);
      this.#remove(ask);
    } catch (thrown) {
      printError(this.#channel, thrown);
    }
  }

  #remove({ id }: Ask): void {
    this.#waiting = this.#waiting.filter((ask) => ask.id !== id);
    if (this.current?.id === id) this.current = undefined;
  }
}

/** What a typed line means. Only a bare yes approves, since "yes, but…" is not consent. */
export function readAnswer(
  { kind, choices }: Pick<Ask, "kind" | "choices">,
  line: string,
): Answer | undefined {
  const text = line.trim();
  if (kind === "question") {
    const isNumber = /^\d+$/.test(text) && !choices.includes(text);
    return { type: "answer", text: (isNumber ? choices[Number(text) - 1] : undefined) ?? text };
  }
  if (/^y(es)?$/i.test(text)) return { type: "approve" };
  if (/^a(lways)?$/i.test(text)) return { type: "approve", always: true };
  const denial = text.match(/^no?(?:[\s,.:]+(.*))?$/is);
  return denial ? { type: "deny", reason: denial[1] } : undefined;
}

/** A request, with its choices numbered. */
function requestText(ask: Ask): Text {
  const choices = ask.choices.map((choice, i) => `    ${i + 1}. ${choice.replace(/\s+/g, " ")}`);
  return [...askLines({ ...ask, choices: [] }), ...choices].map((line) => ["\n", line]);
}
