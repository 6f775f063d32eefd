/** Runs one turn of a member that is held. Start at `run_turn.ts`. */
export { ActiveTurn, type TurnTraits } from "./active.ts";
export { briefingUpdate, firstMessage, systemPrompt } from "./briefing.ts";
export { thrownError } from "./failure.ts";
export { type Prepared, prepareTurn } from "./prepare.ts";
export { type Outcome, runTurn, type TurnRequest } from "./run.ts";
export { Watchdog } from "./watchdog.ts";
