/** Looks at members, turns, mail and spending without changing anything. */
export { healthOf, type MemberHealth, memberHealth } from "./health.ts";
export { mergeTurns, outsideTurns, type PastTurn, storedTurns } from "./history.ts";
export type { LaneStatus } from "./lanes.ts";
export { checkProvider, listSessions, type ProviderCheck } from "./providers.ts";
export { sumCosts } from "./spending.ts";
export { currentTurn } from "./state.ts";
export { type Status, statusOf, type TeamStatus } from "./status.ts";
export { type StrandedWork, strandedWork } from "./stranded.ts";
