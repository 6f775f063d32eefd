import { LmctlError } from "../../team/error.ts";
import {
  type Attached,
  chatForReply,
  collectReply,
  type ReplyRequest,
} from "../../team/talk/mail/mod.ts";
import { steerMember } from "../../team/talk/member/mod.ts";
import type { Caller, RunningTurn, Watcher } from "../../team/programs/runtime/mod.ts";
import { formatDuration } from "../../team/time.ts";
import { dollars } from "../../team/words.ts";
import type { Channel } from "../output/channel.ts";
import { printError } from "../output/errors.ts";
import { labelled, styled } from "../output/text.ts";
import { describePass } from "../turns/reply.ts";
import type { Transcript } from "./transcript.ts";

/** What all the messages of a conversation share. */
export interface ExchangeSettings {
  channel: Channel;
  transcript: Transcript;
  memberId: number;
  request: Omit<ReplyRequest, "text">;
}

/** One message of a conversation, from when it is sent until its reply, with what steers it. */
export class Exchange {
  /** The texts that the member didn't get. */
  readonly unsent: string[] = [];
  /** Whether the message reached the member. */
  accepted = false;
  readonly #caller: Caller;
  readonly #settings: ExchangeSettings;
  #turn?: RunningTurn;
  #steering = Promise.resolve();

  constructor(caller: Caller, settings: ExchangeSettings) {
    this.#caller = caller;
    this.#settings = settings;
  }

  /** Sends the message and shows how it ends. It tells whether there was a reply. */
  async send(text: string, attached?: Attached): Promise<boolean> {
    const { channel, transcript, request } = this.#settings;
    const since = Date.now();
    try {
      const result = await chatForReply(this.#caller, {
        ...request,
        text: attached?.named(text) ?? text,
        images: attached?.images,
        watch: this.#watch,
        accepted: () => this.accepted = true,
        waiting: (_, reason) => channel.progress(labelled("notice", `waiting: ${reason.message}`)),
      });
      this.accepted = true;
      if (result.status === "enqueued") {
        channel.progress(labelled("notice", `queued as ${result.name}`));
        return true;
      }
      transcript.endTurn(result.replyText);
      const { totalCostUsd: cost, round } = result;
      const facts = [formatDuration(Date.now() - since), cost && dollars(cost)];
      const passed = round && describePass(round);
      channel.progress(styled("dim", "✓ ", [...facts, passed].filter(Boolean).join(" · ")));
      if (await channel.flush()) collectReply(this.#caller, result.messageId);
      return true;
    } catch (thrown) {
      transcript.endTurn();
      const stopped = this.#caller.signal.aborted && thrown instanceof LmctlError;
      if (stopped) channel.progress(styled("yellow", "✗ Stopped"));
      else printError(channel, thrown);
      if (!this.accepted) this.unsent.unshift(text);
      return false;
    } finally {
      await this.#steering;
    }
  }

  /** Adds a text to the member's turn. If it isn't running just now, the text waits in `unsent`. */
  steer(text: string): void {
    this.#steering = this.#steering.then(async () => {
      const { channel } = this.#settings;
      // The member may be in somebody else's turn, which this text isn't meant for.
      const steered = this.#turn &&
        await steerMember(this.#caller, this.#turn.member, { text, waitMs: 0 }).catch(() => {});
      if (!steered) this.unsent.push(text);
      else if (steered.status === "queued" && steered.route === "next_turn") {
        channel.progress(labelled("notice", `${steered.alias} gets that with your next message`));
      }
    });
  }

  readonly #watch: Watcher = (turn, activity) => {
    this.#settings.transcript.watch(turn, activity);
    if (turn.member.id !== this.#settings.memberId) return;
    if (activity.type === "end") this.#turn = undefined;
    if (activity.type !== "start") return;
    this.#turn = turn;
    // The caps are for the whole conversation, so later messages join the first one's budgets.
    this.#settings.request.budgets ??= turn.budgets;
    for (const text of this.unsent.splice(0)) this.steer(text);
  };
}
