/** Who owns a run of a flow or of tasks, and how it stands. `status` loads this, and neither of those. */
export { describeKept, type Kept, keptFor, type NextRun, nextRun, nextRunOf } from "./next_run.ts";
export { ownRun, type RunOwnership, stateOfRun } from "./ownership.ts";
export { resumeCommand, resumeCommandOf } from "./resume_flow.ts";
export { costOfSteps, newStep, type StepView, viewOf, withTurn } from "./steps.ts";
