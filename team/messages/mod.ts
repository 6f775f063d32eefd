/** Messages and lanes in the store: queuing them, composing a prompt, and settling them. */
export { composePrompt, replyTo } from "./compose_prompt.ts";
export {
  keepOutcome,
  type Kept,
  recordKeptOutcomes,
  releaseRoom,
  setRoomAside,
} from "./kept_outcomes.ts";
export {
  addToLane,
  awaitsTurn,
  currentMessage,
  failWaitingMessage,
  type Lane,
  lanes,
  refuseWithdrawn,
} from "./lanes.ts";
export { recordOutcome, type TurnOutcome } from "./outcome.ts";
export { type DeliveryEnd, settleDelivery } from "./settle.ts";
