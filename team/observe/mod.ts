/** Looks at members, turns, mail and spending without changing anything. */
export { tryRunners } from "../gate/runner/mod.ts";
export { TURN_KINDS } from "../turn_kinds.ts";
export { capsOf, type CapSum, capText } from "./cap_sums.ts";
export { type CostChart, costChartReader } from "./cost_chart.ts";
export {
  dismissNeed,
  lastKnownMember,
  liveFlowIds,
  type OpenNeed,
  openNeeds,
  outcomeOfRun,
  queuedSteering,
  streamingText,
} from "./dashboard.ts";
export { actOnce } from "./dashboard_requests.ts";
export { issueToken, isValidToken } from "./dashboard_tokens.ts";
export { followTurns } from "./follow_turns.ts";
export { healthOf, type MemberHealth, quickHealthOf } from "./health.ts";
export {
  mergeTurns,
  outsideTurns,
  type PastTurn,
  recentTurnIds,
  storedTurns,
  tailTurns,
} from "./history.ts";
export {
  checkProvider,
  checkSandbox,
  checkStorage,
  type ProviderCheck,
  sessionsOfAllAccounts,
} from "./installation.ts";
export { costReader } from "./kept_sums.ts";
export { deliverCommand, headOfLane, type LaneStatus } from "./lanes.ts";
export { type LeftoverWork, leftoverWork } from "./leftover_work.ts";
export { type Limits, limitsOf } from "./limits.ts";
export { messageHistory } from "./message_history.ts";
export type { Need } from "./need.ts";
export { needsYou } from "./needs.ts";
export {
  commitMessageOf,
  type Report,
  type ReportedChat,
  type ReportedTask,
  reportOf,
} from "./report.ts";
export type { FlowStatus, TaskRunStatus } from "./runs.ts";
export {
  type CostNotes,
  costNotes,
  type CostReport,
  costReport,
  type Worth,
  worthOfRows,
} from "./spending.ts";
export { changeStamp, sessionNamed, standingFor, watchChanges } from "./state.ts";
export { type Status, statusOf, type TeamStatus, type TurnStatus } from "./status.ts";
export { taskIdsOf } from "./task_ids.ts";
export { timelineOf, type TimelineTurn } from "./timeline.ts";
