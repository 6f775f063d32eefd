import type { Claim } from "../turn/claim/mod.ts";
import { type DeliveryEnd, settleDelivery } from "../turn/messages/mod.ts";
import { carryMessages, dropTurn, markNotPassed, markPassed, turnById } from "../base/store/mod.ts";

/**
 * Ends work whose member is still held: it settles the messages on the work's last turn and frees
 * the member, in one transaction. `passed` joins that transaction if the work is done.
 */
export function freeMember(
  claim: Claim,
  { turnId = claim.turnId, ...end }: DeliveryEnd & { turnId?: number },
  passed?: () => void,
): void {
  const { runtime, runtime: { store }, signal } = claim.caller;
  const unrecorded = store.attempt(() => {
    const stopped = turnById(store, claim.turnId)?.stopRequested;
    const cutOffBy = stopped ? "stop" : signal.aborted ? "shutdown" : undefined;
    carryMessages(store, claim.turnId, turnId);
    settleDelivery(runtime, turnId, { ...end, cutOffBy });
    if (end.error) markNotPassed(store, turnId, end.error);
    else markPassed(store, turnId, end.reply);
    passed?.();
    dropTurn(store, claim.turnId);
    claim.unlock();
  });
  if (unrecorded) runtime.warnings.add(unrecorded.explanation);
}
