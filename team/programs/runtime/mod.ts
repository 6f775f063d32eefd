/** What one lmctl process holds, and who is calling. */
export { callChain, isOperator, senderOf, textFrom } from "./caller.ts";
export { queryProvider } from "./query_provider.ts";
export type { ToolName } from "./routes.ts";
export type {
  Activity,
  Ask,
  FlowOp,
  Payer,
  RunningTurn,
  StoredActivity,
  TimeLimits,
  Watcher,
} from "./running_turn.ts";
export { type Caller, Runtime } from "./runtime.ts";
export { SessionProcess } from "./session_process.ts";
export { stoppable } from "./stoppable.ts";
export type { WarmKey } from "./warm_pool.ts";
