/** Caps on spending, and the count of what a turn spends. */
export {
  budgetError,
  budgetsFor,
  callCaps,
  capError,
  type Caps,
  capsOver,
  dailyCaps,
  payerFor,
  payersOfTeam,
} from "./caps.ts";
export { countKilledTurns } from "./killed_turns.ts";
export { Meter } from "./meter.ts";
export { capStillInUse, costGroupOf, type PlannedTurn, reserve } from "./reserve.ts";
