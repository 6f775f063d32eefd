/** Opens a runtime, and runs a script's typed operations in it or at the supervisor of its turn. */
export { callOperation } from "./call.ts";
export { openRuntime, type Program } from "./open_runtime.ts";
export type { Failure, Reply } from "./results.ts";
