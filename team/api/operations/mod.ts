/** Opens a runtime, and runs a script's typed operations in it or at the supervisor of its turn. */
export { callOperation } from "./call.ts";
export { attendToGit, openRuntime, type Program, waitForStore } from "./open_runtime.ts";
export type { ChatOptions, TaskRunOptions, TurnOptions, WorkOptions } from "./options.ts";
export { type ChatResult, type Failure, failureOf, type Reply, type TurnEvent } from "./results.ts";
export { shareRuntime } from "./shared_runtime.ts";
export { cleanUpAfter } from "../../programs/process/mod.ts";
