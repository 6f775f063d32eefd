/** Completes an ACP agent's turns from its own log, which has what the protocol leaves out. */
import type { Failure, LiveSession, ProviderEvent } from "../contract.ts";

export type Ending = Extract<ProviderEvent, { type: "result" }> | Failure;

/** A reader of the log, for one turn. */
export interface SessionLog {
  /** The events of the rows that were written since the last call. */
  newEvents(): Iterable<ProviderEvent>;
  /** What to report in place of an event of the protocol. Default: the event itself. */
  replace?(event: ProviderEvent): ProviderEvent | undefined;
  /** Whether the log has caught up with a turn that ended so. */
  isComplete(said: Ending): boolean;
  /** How the turn really ended. */
  ending(said: Ending): ProviderEvent;
}

const POLL_MS = 500;
/** How long an agent may take to write down a turn that it has answered. */
const LOG_DELAY_MS = 5000;

/** A turn's events, with those of the log. It is opened before the prompt is sent. */
export async function* withLog(
  events: AsyncIterable<ProviderEvent>,
  open: (sessionId: string) => SessionLog,
): AsyncGenerator<ProviderEvent> {
  let log: SessionLog | undefined;
  for await (const event of withIdleTicks(events)) {
    if (event?.type === "session") log ??= open(event.id);
    if (log && event?.type !== "delta") yield* log.newEvents();
    if (log && (event?.type === "result" || event?.type === "failure")) {
      // A person waits for an interrupt, and the log may never show its end.
      const waitMs = event.type === "failure" && event.kind === "interrupted" ? 1000 : LOG_DELAY_MS;
      for (const limit = Date.now() + waitMs; !log.isComplete(event) && Date.now() < limit;) {
        await new Promise((resolve) => setTimeout(resolve, 5));
        yield* log.newEvents();
      }
      return yield log.ending(event);
    }
    const kept = event && log?.replace ? log.replace(event) : event;
    if (kept) yield kept;
  }
}

/** The same for each turn of a live session. */
export function sessionWithLog(
  session: LiveSession,
  open: (sessionId: string) => SessionLog,
): LiveSession {
  return {
    turn: (message) => withLog(session.turn(message), open),
    interrupt: () => session.interrupt(),
    answer: (id, decision) => session.answer?.(id, decision),
    get usable(): boolean {
      return session.usable;
    },
  };
}

/** The events, and an undefined whenever there has been none for a while. */
async function* withIdleTicks<T>(events: AsyncIterable<T>): AsyncGenerator<T | undefined> {
  const iterator = events[Symbol.asyncIterator]();
  for (let pending = iterator.next();;) {
    const pause = Promise.withResolvers<undefined>();
    const timer = setTimeout(() => pause.resolve(undefined), POLL_MS);
    const next = await Promise.race([pending, pause.promise]).finally(() => clearTimeout(timer));
    if (next?.done) return;
    yield next?.value;
    if (next) pending = iterator.next();
  }
}
