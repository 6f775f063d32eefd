/** The optional part of the contract: many turns on one running program. */
import type { ProviderEvent } from "./events.ts";
import type { Host } from "./host.ts";
import type { Session, Turn } from "./turn.ts";

/** How a provider holds a session open. */
export interface LiveSupport {
  /** Whether its sessions have `steer`. */
  steer?: boolean;
  /** Whether it can ask before a call beyond the grant. */
  approvals?: boolean;
  /**
   * Starts the program, in `settings.session` or a new session. It gives undefined if the installed
   * CLI is too old, or these settings can't be held live, and lmctl then uses `launch` and `resume`.
   * Other failures, such as a bad login or an unknown session, are the first turn's `failure` event.
   * This host lasts as long as the program, and so do its signal, scratch files and token. When
   * lmctl is done with the program, it closes its input and ends it.
   */
  open(
    settings: LiveSettings,
    host: Host,
  ): LiveSession | undefined | Promise<LiveSession | undefined>;
}

/** What holds for the life of the program. If any of it changes, lmctl opens another. */
export interface LiveSettings extends Omit<Turn, "text" | "images" | "budgetUsd"> {
  session?: Session;
  /** Whether a person is expected, so that calls beyond the grant are asked about, not denied. */
  askPerson: boolean;
}

/** What differs from one turn of a live session to the next. */
export type LiveMessage = Pick<Turn, "text" | "images" | "budgetUsd">;

/** A running program that holds one session, and runs one turn at a time. */
export interface LiveSession {
  /**
   * Runs one turn, with the events of `launch` and `resume`. Each turn yields `session`, with the
   * memo that a later `resume` or `open` needs, and its usage is that of this turn alone.
   */
  turn(message: LiveMessage): AsyncIterable<ProviderEvent>;
  /**
   * Adds text to the running turn, at any moment after `turn` was called. Either `steered` is
   * yielded before the turn ends, and the result takes the text into account, or the model never
   * gets the text and lmctl sends it as the next turn. It must never be both.
   */
  steer?(id: string, text: string): void;
  /**
   * Asks the turn to stop. After its usage, its events end with the failure `interrupted`, or with
   * the result if that came first.
   */
  interrupt(): void;
  /** Answers an `approval`. A denial also yields a `tool` event with `denied`, and the turn goes on. */
  answer?(id: string, decision: { allow: boolean; reason?: string }): void;
  /**
   * False once the program has died, may still run a command of an earlier turn, or has begun work
   * unasked, which the provider ends at once with the program's `stop()`. lmctl then ends the
   * program with all its children, and opens another for the next turn.
   */
  readonly usable: boolean;
}
