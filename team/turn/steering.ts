import { LmctlError } from "../error.ts";
import {
  acceptSteering,
  markSteeringDelivered,
  steeringOfferedTo,
  type SteeringRoute,
  type SteeringRow,
} from "../base/store/mod.ts";
import { excerpt } from "../words.ts";
import { asProviderFault } from "../programs/process/mod.ts";
import { ActiveTurn } from "./active_turn.ts";
import { Exchange } from "./exchange.ts";

/** A text that the turn has accepted, and that the model hasn't been given yet. */
interface Waiting {
  row: SteeringRow;
  /** The exchange that was asked to take it in, or to stop for it. */
  triedOn?: Exchange;
  /** Whether it is in the message that was sent last. */
  sent?: boolean;
}

/** The steering of one turn: it takes texts from the store, and sees that the model gets each once. */
export class Steering {
  readonly #turn: ActiveTurn;
  readonly #providerSteers: boolean;
  readonly #waiting = new Map<string, Waiting>();
  /** The deliveries that the store has yet to take. */
  readonly #unsaved = new Map<number, SteeringRoute>();
  #closed = false;

  constructor(turn: ActiveTurn, providerSteers: boolean) {
    this.#turn = turn;
    this.#providerSteers = providerSteers;
  }

  /** Accepts new texts, and passes those that wait on to the exchange if it can take them. */
  poll(exchange?: Exchange): void {
    this.save();
    if (this.#closed || this.#turn.signal.aborted) return;
    this.#accept(exchange);
    for (const [id, waiting] of this.#waiting) {
      if (!exchange?.running || waiting.sent || waiting.triedOn === exchange) continue;
      if (waiting.row.interrupts && !exchange.resumable) return;
      waiting.triedOn = exchange;
      try {
        if (waiting.row.interrupts) exchange.interrupt();
        else exchange.live?.steer?.(id, waiting.row.text);
      } catch (thrown) {
        // The text follows when the exchange has ended.
        this.#turn.warn(asProviderFault(thrown));
      }
    }
  }

  /** The provider says that the model was given a text in the middle of an exchange. */
  taken(id: string): void {
    this.#delivered(id, "next_step");
  }

  /** The model has read the last message, and so any texts that were in it. */
  messageRead(): void {
    for (const [id, { row, sent, triedOn }] of this.#waiting) {
      const interrupted = row.interrupts && triedOn?.interrupted;
      if (sent) this.#delivered(id, interrupted ? "interrupt" : "after_turn");
    }
  }

  /**
   * The message for the texts that an exchange ended without. If there are none, the turn is over,
   * and a text that comes from now on is refused. `previous` is that exchange's own message.
   */
  followUp(ended: Exchange, previous: string): string | undefined {
    this.#accept(ended);
    const fresh = [...this.#waiting.values()].filter(({ sent }) => !sent);
    this.#closed = fresh.length === 0;
    if (this.#closed) return undefined;
    for (const waiting of fresh) waiting.sent = true;
    return [
      ended.mayHaveLostMessage &&
      `[lmctl] You were given this message:\n${previous.replace(/^/gm, "> ")}`,
      `[lmctl] ${
        ended.interrupted ? "You were interrupted for this" : "This came while you worked"
      }. ` +
      "Take it into account. Only your next reply is passed on, so make that one complete.",
      ...fresh.map(({ row }) => row.text),
    ].filter(Boolean).join("\n\n");
  }

  /** Takes no more texts, and tells the caller of any that this turn won't deliver. */
  close(): void {
    this.#closed = true;
    this.save();
    for (const { row } of this.#waiting.values()) {
      this.#turn.note(
        "notice",
        `${this.#turn.member.alias}'s turn ended before it read "${excerpt(row.text, 100)}", ` +
          "which comes with its next message",
      );
    }
  }

  /** Records the deliveries. If the store fails, a later call makes up for it. */
  save(): void {
    const { store } = this.#turn.runtime;
    for (const [id, route] of this.#unsaved) {
      if (!store.attempt(() => markSteeringDelivered(store, id, route))) this.#unsaved.delete(id);
    }
  }

  #accept(exchange?: Exchange): void {
    const { runtime: { store }, id: turnId } = this.#turn;
    const steers = exchange ? exchange.live?.steer !== undefined : this.#providerSteers;
    try {
      for (const row of steeringOfferedTo(store, turnId)) {
        const route = row.interrupts ? "interrupt" : steers ? "next_step" : "after_turn";
        if (acceptSteering(store, row.id, route)) this.#waiting.set(String(row.id), { row });
      }
    } catch (thrown) {
      // A text that can't be accepted is refused to its sender, and the turn goes on.
      if (!(thrown instanceof LmctlError)) throw thrown;
    }
  }

  #delivered(id: string, route: SteeringRoute): void {
    const row = this.#waiting.get(id)?.row;
    if (!row) return;
    this.#waiting.delete(id);
    this.#unsaved.set(row.id, route);
    this.save();
    this.#turn.note("steered", row.text);
  }
}
