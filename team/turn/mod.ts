/** Runs one turn of a member that is held. Start at `run_turn.ts`. */
export { briefingUpdate, firstMessage, systemPrompt } from "./briefing.ts";
export type { TurnRequest, TurnResult } from "./request.ts";
export { runTurn } from "./run_turn.ts";
