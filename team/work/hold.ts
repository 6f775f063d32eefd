import { asError, LmctlError } from "../error.ts";
import { beginTurn, endTurn } from "../base/store/mod.ts";
import { ActiveTurn, startWatchdog } from "../turn/mod.ts";
import type { FolderToCheck, RoundFailure } from "./work_request.ts";

/** What a check or a review came to. */
export interface StepEnd {
  reply: string;
  failure?: RoundFailure;
}

/**
 * Runs a check or a review as a turn of the member whose work it is, though its provider does
 * nothing. So `stop`, `tail`, the search for deadlocks and crash recovery all know of it.
 */
export async function holdFor(
  folder: FolderToCheck,
  { kind, prompt }: { kind: "check" | "review"; prompt: string },
  step: (turn: ActiveTurn) => Promise<StepEnd>,
): Promise<RoundFailure | undefined> {
  const { prepared: { claim, grant, payer }, request, budgets, hops } = folder;
  const { store } = claim.caller.runtime;
  store.transaction(() => {
    claim.advance(kind);
    beginTurn(store, claim.turnId, { prompt, messages: 0 });
  });
  const terms = { grant, payer, budgets, hops, watch: request.watch, idleTimeoutMs: Infinity };
  using turn = new ActiveTurn(claim, terms);
  using _watchdog = startWatchdog(turn);

  const end = await step(turn).catch((thrown) => asError(turn.signal.reason ?? thrown));
  const { reply, failure } = end instanceof LmctlError ? { reply: undefined } : end;
  const failed = failure && new LmctlError(failure.kind, `Its work ${failure.summary}`);
  const whose = `In round ${folder.round.number}, ${claim.member.alias}'s`;
  if (failure) turn.note("notice", `${whose} work ${failure.summary}`);
  turn.saveEvents();
  store.transaction(() => {
    endTurn(store, turn.id, { reply, error: end instanceof LmctlError ? end : failed });
    claim.advance("check");
  });
  if (end instanceof LmctlError) throw end;
  return failure;
}
