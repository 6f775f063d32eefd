import { beginTurn, budgetsOf, endTurn, messagesInFlight } from "../base/store/mod.ts";
import { asError, LmctlError } from "../error.ts";
import type { Verdict } from "../gate/mod.ts";
import { ActiveTurn, startWatchdog } from "../turn/mod.ts";
import type { Submission } from "./rounds.ts";

/** What a check or a review came to. */
type Outcome = Pick<Verdict, "check" | "refusal"> & { text?: string };

/**
 * Shows a check or a review among the turns of the member whose work it is. That member stays busy
 * meanwhile, so `stop`, `tail` and the search for deadlocks must know what it is waiting for.
 */
export async function holdFor<T extends Outcome>(
  { prepared: { claim, grant, payer }, request, round, work }: Submission,
  { kind, prompt }: { kind: "check" | "review"; prompt: string },
  step: (turn: ActiveTurn) => Promise<T>,
): Promise<T> {
  const { store } = claim.caller.runtime;
  store.transaction(() => {
    claim.advance(kind);
    beginTurn(store, claim.turnId, { prompt, messages: 0 });
  });
  const carried = messagesInFlight(store, claim.turnId);
  const budgets = [...new Set([...request.budgets ?? [], ...carried.flatMap(budgetsOf)])];
  const hops = Math.max(0, ...carried.map(({ hops }) => hops));
  const terms = { grant, payer, budgets, hops, watch: request.watch, idleTimeoutMs: Infinity };
  using turn = new ActiveTurn(claim, terms);
  using _watchdog = startWatchdog(turn);
  if (kind === "review") {
    work.listen?.({ type: "began", stage: kind, round: round.number, turnId: turn.id });
  }

  const end = await step(turn).catch((thrown) => asError(turn.signal.reason ?? thrown));
  await Promise.all(turn.calleeExits);
  const { check, text, refusal }: Outcome = end instanceof LmctlError ? {} : end;
  const failed = refusal && new LmctlError(refusal.kind, `Its work ${refusal.summary}`);
  const whose = `In round ${round.number}, ${claim.member.alias}'s`;
  if (refusal) turn.note("notice", `${whose} work ${refusal.summary}`);
  turn.saveEvents();
  store.transaction(() => {
    const error = end instanceof LmctlError ? end : failed;
    endTurn(store, turn.id, { reply: text ?? check?.output, error });
    claim.advance("check");
  });
  if (end instanceof LmctlError) throw end;
  return end;
}
