/** Caps on spending, and the count of what a turn spends. */
export {
  budgetError,
  budgetsFor,
  callCaps,
  capError,
  type Caps,
  dailyCaps,
  payerFor,
} from "./caps.ts";
export { Meter } from "./meter.ts";
export { reserve } from "./reserve.ts";
