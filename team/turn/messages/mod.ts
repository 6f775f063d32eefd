/** Messages and lanes in the store: queuing them, composing a prompt, and settling them. */
export { batchOf } from "./batch.ts";
export { composePrompt, replyTo } from "./compose_prompt.ts";
export {
  keepOutcome,
  type Kept,
  recordKeptOutcomes,
  releaseDisk,
  setDiskAside,
  tryToRecordKeptOutcomes,
} from "./kept_outcomes.ts";
export {
  addToLane,
  awaitsTurn,
  currentMessage,
  failWaitingMessage,
  firstOfEachLane,
  type Lane,
  lanes,
  lostCalls,
  refuseWithdrawn,
} from "./lanes.ts";
export { recordOutcome, type TurnOutcome } from "./outcome.ts";
export { type DeliveryEnd, settleDelivery } from "./settle.ts";
