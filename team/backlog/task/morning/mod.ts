/** What a person looks at and decides when they come back to a team's tasks. */
export { type Board, boardOf } from "./board.ts";
export { clearNote, keepTask, withdrawChange } from "./decisions.ts";
export { type LastRun, lastRunOf } from "./last_run.ts";
export { type LiveChecks, liveChecksOf } from "./live_checks.ts";
export { mergeCommands } from "./merge_commands.ts";
export { type Merge, mergesOf, type ReviewStep, reviewSteps } from "./review_steps.ts";
export { messageOf, type TaskFacts, taskFacts } from "./task_facts.ts";
