/**
 * lmctl as a library: read and check a teamfile, seed a team, run, watch and steer turns, answer
 * requests, run tasks, and the types of a provider plugin. Results are plain data, and a failure is
 * a result too: check it.
 *
 * @module
 */
export {
  addTask,
  answer,
  approve,
  chat,
  deny,
  type Diagnostic,
  keepWarm,
  lint,
  listAsks,
  listTasks,
  type Member,
  parseTeamfile,
  runTasks,
  seed,
  steer,
  streamChat,
} from "./team/api/library/mod.ts";
export type * from "./providers/contract.ts";
export type {
  ChatOptions,
  ChatResult,
  Failure,
  Reply,
  TaskRunOptions,
  TurnEvent,
  TurnOptions,
  WorkOptions,
} from "./team/api/operations/mod.ts";
export type { Ask } from "./team/programs/runtime/mod.ts";
export type { TaskView as Task } from "./team/backlog/task/mod.ts";
