import { DEFAULT_ASK_MS } from "../../team/turn/ask/mod.ts";
import { stopError } from "../../team/error.ts";
import {
  attach,
  type Attached,
  type Attachment,
  type ReplyRequest,
} from "../../team/talk/mail/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import type { Channel } from "../output/channel.ts";
import { labelled, styled } from "../output/text.ts";
import { Exchange, type ExchangeSettings } from "./exchange.ts";
import { LineEditor } from "./line_editor.ts";
import { takeRequests } from "./prompt_hook.ts";
import { RequestQueue } from "./request_queue.ts";
import { Transcript } from "./transcript.ts";

/** Talks with a member until the person leaves. The member is held only during its turns. */
export async function converse(
  caller: Caller,
  channel: Channel,
  { files, ...options }: Omit<ReplyRequest, "text"> & { files: readonly Attachment[] },
): Promise<void> {
  const { member, team } = resolveAddress(caller, options.address);
  using attached = await attach(caller, options.address, files);
  using transcript = new Transcript(channel, member.id);
  const { provider, model } = member.line;
  const about = [provider, model].filter(Boolean).join(" · ");
  channel.progress([styled("bold", member.alias), styled("dim", `  ${about}`)]);

  // The attached files stay readable throughout.
  const request = {
    ...options,
    address: `${team.path}:${member.alias}`,
    readable: attached.readable,
  };
  const present = { ...caller, askMs: caller.askMs ?? DEFAULT_ASK_MS };
  const settings = { channel, transcript, memberId: member.id, request };
  caller.signal.throwIfAborted();
  using conversation = new Conversation(present, settings, attached);
  caller.signal.addEventListener("abort", () => conversation.leave());
  await conversation.over;
  caller.signal.throwIfAborted();
}

/** Decides what each line and key means: a message, steering, or the answer to a request. */
class Conversation {
  readonly #over = Promise.withResolvers<void>();
  readonly over: Promise<void> = this.#over.promise;
  readonly #caller: Caller;
  readonly #settings: ExchangeSettings;
  readonly #requests: RequestQueue;
  readonly #editor: LineEditor;
  readonly #held = new DisposableStack();
  /** These go with the first message that the member gets. */
  #attached?: Attached;
  #exchange?: Exchange;
  #stop = new AbortController();
  #leaving = false;

  constructor(caller: Caller, settings: ExchangeSettings, attached: Attached) {
    const { channel } = settings;
    this.#caller = caller;
    this.#settings = settings;
    this.#attached = attached;
    this.#requests = new RequestQueue(channel);
    this.#editor = this.#held.use(
      new LineEditor(channel, {
        entered: (text) => this.#enter(text),
        interrupted: () => this.#interrupt(),
        ended: () => this.#leaving ? this.#interrupt() : this.leave(),
        changed: () => this.#offerRequest(),
        help: () => this.#help(),
      }),
    );
    this.#held.use(takeRequests(channel, (activity) => {
      const wasAnswering = this.#requests.current;
      this.#requests.hear(activity);
      if (wasAnswering && !this.#requests.current) this.#editor.clear();
      this.#offerRequest();
      this.#editor.draw();
      return true;
    }));
  }

  /** Ends the conversation, once any turn has ended. */
  leave(): void {
    this.#leaving = true;
    if (!this.#exchange) this.#over.resolve();
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
  }

  #enter(text: string): void {
    if (this.#requests.current) return this.#requests.answer(this.#caller, text);
    this.#settings.transcript.echo(text);
    if (this.#exchange) this.#exchange.steer(text);
    else this.#send(text).catch(this.#over.reject);
  }

  async #send(text: string): Promise<void> {
    const signal = AbortSignal.any([this.#caller.signal, this.#stop.signal]);
    const exchange = this.#exchange = new Exchange({ ...this.#caller, signal }, this.#settings);
    const replied = await exchange.send(text, this.#attached);
    if (exchange.accepted) this.#attached = undefined;
    const unsent = exchange.unsent.join("\n\n");
    if (unsent && replied && !signal.aborted) return this.#send(unsent);

    this.#exchange = undefined;
    if (unsent) {
      const where = this.#leaving ? "" : "; the Up key brings it back";
      this.#settings.channel.progress(labelled("notice", `your text was not sent${where}`));
    }
    if (this.#leaving) this.#over.resolve();
    this.#editor.draw();
  }

  /** A request waits until the prompt is empty, so that words meant for the member can't answer it. */
  #offerRequest(): void {
    if (this.#editor.draft.text === "") this.#requests.showNext();
  }

  get #isWorking(): boolean {
    return this.#exchange !== undefined || this.#caller.runtime.turns.size > 0;
  }

  #interrupt(): void {
    if (!this.#isWorking) return this.#editor.clear();
    this.#stop.abort(stopError("Interrupted by Ctrl-C"));
    this.#stop = new AbortController();
  }

  #help(): string {
    const request = this.#requests.help();
    if (request) return `${request} · Ctrl-C stops`;
    if (!this.#requests.isEmpty) return "A request is waiting: send or erase this to see it";
    if (this.#leaving) return "Leaving when this turn ends · Ctrl-C stops it now";
    if (this.#exchange) return "Enter steers the turn · Ctrl-C stops it";
    return "Enter sends · Ctrl-J adds a line · Ctrl-D leaves";
  }
}
