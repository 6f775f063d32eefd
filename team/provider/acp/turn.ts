import type { AcpAgent, Host, ProviderEvent, Turn } from "../../../providers/contract.ts";

export async function* runAcpTurn(
  _host: Host,
  _turn: Turn,
  _agent: AcpAgent,
): AsyncIterable<ProviderEvent> {
  yield { kind: "provider_error", type: "failure", message: "ACP agents are not supported yet" };
}
