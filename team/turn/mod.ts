/** Runs one turn of a member that is held. Start at `run_turn.ts`. */
export { ActiveTurn } from "./active_turn.ts";
export {
  briefingUpdate,
  describeChecks,
  firstMessage,
  ownInstructions,
  sandboxInstructions,
  systemPrompt,
} from "./briefing.ts";
export { policyOfTurn, runMemberCommand } from "./member_command.ts";
export { prepareTurn } from "./prepare.ts";
export type { PreparedTurn, ReplySchema, Resend, TurnRequest, TurnResult } from "./request.ts";
export { runTurn } from "./run_turn.ts";
export { startWatchdog } from "./watchdog.ts";
