/** Who owns a run of a flow or of tasks, and how it stands. `status` loads this, and neither of those. */
export { ownRun, type RunOwnership, stateOfRun } from "./ownership.ts";
export { costOfSteps, newStep, type StepView, viewOf, withTurn } from "./steps.ts";
