import { Meter } from "../budget/mod.ts";
import type { Runtime } from "../../programs/runtime/mod.ts";
import {
  addSeenModel,
  chargeCallers,
  chargeDollars,
  closeMeter,
  endTurn,
  markAnswerTold,
  markCollected,
  markKeptInSession,
  markSteeringDelivered,
  recordPricing,
  recordUsage,
  type SessionRow,
  setUnchecked,
  turnById,
  type TurnUsage,
  updateSession,
} from "../../base/store/mod.ts";
import { type DeliveryEnd, settleDelivery } from "./settle.ts";

/** All that the store is to keep of a turn's end. It is plain data, so that it can wait in a file. */
export interface TurnOutcome {
  turnId: number;
  /** The process that ran the turn. */
  owner: string;
  endedAt: number;
  end: DeliveryEnd;
  /** Whether its messages stay in flight, since its work has yet to be checked. */
  unchecked: boolean;
  usage: TurnUsage & { model?: string };
  pricing: Meter["pricing"];
  payers: { memberId: number; budgets: readonly number[] };
  sessionId?: string;
  /** Whether the session holds the turn's messages. */
  isHeard: boolean;
  sessions: (Pick<SessionRow, "id" | "provider"> & Partial<SessionRow>)[];
  /** The model that a new session was seen to run. */
  seenModel?: { provider: string; model: string };
  /** The outcomes of messages, the answers and the steering that the member has now been told. */
  told?: { messageIds: number[]; answerIds: number[]; steeringIds: number[] };
}

/** Ends a turn and charges its cost. Gives false if it had ended already. Use a transaction. */
export function recordOutcome(runtime: Runtime, outcome: TurnOutcome): boolean {
  const { store } = runtime;
  const { turnId, end, endedAt, usage, sessionId, seenModel, told } = outcome;
  const turn = turnById(store, turnId);
  if (turn?.state !== "running" || turn.owner !== outcome.owner) return false;

  // The cost in the turn's row is the part that has been charged so far.
  const payers = { ...outcome.payers, at: endedAt };
  chargeDollars(store, (usage.costUsd ?? 0) - (turn.costUsd ?? 0), payers);
  chargeCallers(store, turnId, usage.costUsd ?? 0);
  closeMeter(store, turnId);
  recordUsage(store, turnId, usage);
  recordPricing(store, turnId, outcome.pricing);
  const ending = { ...end, sessionId, endedAt };
  endTurn(store, turnId, ending);

  for (const session of outcome.sessions) updateSession(store, session);
  if (seenModel) addSeenModel(store, seenModel.provider, seenModel.model);
  for (const id of told?.messageIds ?? []) markCollected(store, id);
  for (const id of told?.answerIds ?? []) markAnswerTold(store, id);
  for (const id of told?.steeringIds ?? []) markSteeringDelivered(store, id, "after_turn");

  const mayGoAgain = end.error !== undefined || outcome.unchecked;
  if (outcome.isHeard && sessionId && mayGoAgain) markKeptInSession(store, turnId, sessionId);
  if (outcome.unchecked) setUnchecked(store, turnId, true);
  else settleDelivery(runtime, turnId, end);
  return true;
}
