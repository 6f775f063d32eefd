/** What one lmctl process holds, and who is calling. */
export {
  type Activity,
  callChain,
  type Caller,
  type FlowOp,
  isOperator,
  type Payer,
  type RunningTurn,
  senderOf,
  type TimeLimits,
  type Watcher,
} from "./caller.ts";
export { type MemberCommands, Runtime } from "./runtime.ts";
