/** The functions of the root mod.ts, with their manual. Most of them call one operation. */
export { answer, approve, deny, listAsks } from "./asks.ts";
export { chat, keepWarm, steer, streamChat } from "./chat.ts";
export { addTask, listTasks, runTasks } from "./tasks.ts";
export { type Diagnostic, lint, type Member, parseTeamfile, seed } from "./teamfile.ts";
