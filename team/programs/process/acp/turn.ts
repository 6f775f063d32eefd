/** The two ways to run an agent that speaks version 1 of the Agent Client Protocol. */
import type {
  AcpAgent,
  Host,
  LiveSession,
  ProviderEvent,
  Turn,
} from "../../../../providers/contract.ts";
import { AcpSession } from "./live_session.ts";
import type { AcpSetup } from "./session.ts";

/** Starts the agent for one turn. */
export function runAcpTurn(host: Host, turn: Turn, agent: AcpAgent): AsyncIterable<ProviderEvent> {
  return new AcpSession({ host, settings: { ...turn, askPerson: false }, agent }).turn(turn);
}

/** Starts the agent for many turns. Gives undefined if it doesn't answer in the protocol. */
export async function openAcpSession(setup: AcpSetup): Promise<LiveSession | undefined> {
  const session = new AcpSession(setup);
  return await session.keepOpen() ? session : undefined;
}
