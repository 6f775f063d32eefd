/** Flows: plans of ops that several agents run. */
export { checkModels } from "./agents.ts";
export { checkedPlan, existingInbox, runFlow } from "./flow.ts";
export { exists, PLAN_FILE, SYNTHESIS_FILE } from "./folder.ts";
export { accessFor, resumeRun, startRun } from "./open.ts";
export {
  isFlowTeam,
  listRuns,
  replyOfStep,
  runById,
  runStateIn,
  type RunSummary,
  teamOfRun,
} from "./past_runs.ts";
export { type Op, type Plan, PLANNING, stagesOf, SYNTHESIS } from "./plan.ts";
export { type FlowListener, FlowRun } from "./run.ts";
export type { FlowLimits, FlowSettings } from "./settings.ts";
export type { FlowState } from "./state.ts";
export { resumeCommand, type StepView } from "../run/mod.ts";
