/** Messages and lanes in the store: queuing them, composing a prompt, and settling them. */
export { composePrompt, replyTo } from "./compose_prompt.ts";
export {
  addToLane,
  awaitsTurn,
  currentMessage,
  failWaitingMessage,
  type Lane,
  lanes,
  refuseWithdrawn,
} from "./lanes.ts";
export { type DeliveryEnd, settleDelivery } from "./settle.ts";
