import { Meter } from "../budget/mod.ts";
import type { Claim } from "../claim/mod.ts";
import { asError, type LmctlError } from "../error.ts";
import { type DeliveryEnd, settleDelivery } from "../messages/mod.ts";
import { endTurn, type TurnUsage } from "../store/mod.ts";
import { assertEditable } from "../teamfile/mod.ts";
import { ActiveTurn, type TurnTraits } from "./active.ts";
import { dispatchMail, type Mail } from "./begin.ts";
import { concludeTurn } from "./conclude.ts";
import { Drive } from "./drive.ts";
import { thrownError } from "./failure.ts";
import { prepareTurn, type Wish } from "./prepare.ts";
import { Watchdog } from "./watchdog.ts";
import { writeSession } from "./write_session.ts";

/** What a turn is to do. */
export interface TurnRequest extends Mail, Wish, Omit<TurnTraits, "hops"> {
  /** Called with the message's id once it is stored and the turn is about to start. */
  accepted?(messageId: number): void;
  /** Whether to queue the reply back to the sender, who isn't there to take it. */
  replyBack?: boolean;
  /** Whether the caller will send its message again after this failure, so that it isn't failed. */
  willRetry?(error: LmctlError): boolean;
}

/** A turn that the provider finished, in the expected session. */
export interface Outcome {
  turnId: number;
  messageId: number;
  sessionId: string;
  replyText: string;
  model?: string;
  usage: TurnUsage;
  /** The tool calls that the provider refused. */
  denied: string[];
}

/**
 * Runs one turn of a claimed member, and frees it. Seeds, chats, refreshes, queued mail and flow
 * ops all come through here. A failure is recorded, then thrown.
 */
export function runTurn(claim: Claim, order: TurnRequest): Promise<Outcome> {
  return claim.caller.runtime.track(run(claim, order));
}

async function run(claim: Claim, order: TurnRequest): Promise<Outcome> {
  const prepared = await prepareTurn(claim, order);
  if (!prepared.session) assertEditable(claim.member.team);
  const dispatch = dispatchMail(prepared, order);
  const { hops, budgets, messageId } = dispatch;
  using turn = startTurn(claim, () => new ActiveTurn(prepared, { ...order, hops, budgets }));
  const meter = new Meter(prepared, budgets);
  const drive = new Drive(turn, meter);
  using watchdog = new Watchdog(turn, () => drive.tick());

  let written = claim.member.line.sessionId;
  const write = (id: string): void => {
    writeSession(prepared, {
      id,
      replaces: written,
      model: prepared.session ? undefined : meter.model,
    });
    written = id;
  };
  // A seed or refresh has nothing to keep until it succeeds. Any other session holds real work.
  if (order.session !== "new") drive.onNewSession = (id) => warnOnFailure(turn, () => write(id));

  let end: { reply: string; error?: undefined } | { reply?: undefined; error: LmctlError };
  try {
    order.accepted?.(messageId);
    const reply = await drive.run(dispatch.prompt);
    await drive.observeModel();
    if (order.session === "new" && drive.sessionId) write(drive.sessionId);
    end = { reply };
  } catch (thrown) {
    end = { error: thrownError(turn, thrown) };
    turn.stop(end.error);
  }
  await turn.host.close(end.error !== undefined).catch((thrown) => warn(turn, thrown));
  await meter.estimate().catch((thrown) => warn(turn, thrown));

  const delivery: DeliveryEnd = {
    ...end,
    replyBack: order.replyBack,
    cause: watchdog.stoppedOnRequest
      ? "stop"
      : claim.caller.signal.aborted
      ? "shutdown"
      : undefined,
    retried: end.error && order.willRetry?.(end.error),
  };
  const unrecorded = concludeTurn(turn, { dispatch, drive, meter, end: delivery });
  if (unrecorded) warn(turn, unrecorded);
  if (end.error) throw end.error;
  const { sessionId = "", denied } = drive;
  const { model, usage } = meter;
  return { turnId: turn.id, messageId, sessionId, replyText: end.reply, model, usage, denied };
}

/** Its messages are in flight by now, so a turn that can't even start must still be ended. */
function startTurn(claim: Claim, start: () => ActiveTurn): ActiveTurn {
  const { runtime } = claim.caller;
  try {
    return start();
  } catch (thrown) {
    const error = asError(thrown);
    runtime.store.attempt(() => {
      endTurn(runtime.store, claim.turnId, { error });
      settleDelivery(runtime, claim.turnId, { error });
    });
    throw error;
  }
}

function warnOnFailure(turn: ActiveTurn, work: () => void): void {
  try {
    work();
  } catch (thrown) {
    warn(turn, thrown);
  }
}

function warn(turn: ActiveTurn, thrown: unknown): void {
  turn.note("notice", asError(thrown).explanation);
}
