/** Opens a runtime, and runs a script's typed operations in it or at the supervisor of its turn. */
export { openRuntime } from "./open_runtime.ts";
export type { ChatResult, Failure, Reply, TurnEvent } from "./results.ts";
