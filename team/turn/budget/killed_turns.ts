/** Counts what turns spent after their lmctl last wrote it down, and before it died. */
import { sumUsage } from "../../../providers/adapter/usage.ts";
import type { StoredRequest } from "../../../providers/contract.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { listProcesses } from "../../base/platform/mod.ts";
import {
  chargeDollars,
  closeMeter,
  markCostIncomplete,
  type OpenMeter,
  openMeters,
  recordPricing,
  recordUsage,
  turnById,
  type TurnRow,
  updateTaskCost,
} from "../../base/store/mod.ts";
import { LmctlError } from "../../error.ts";
import {
  checkEvent,
  loadProvider,
  MARK_VARIABLE,
  processesOfTurn,
} from "../../programs/process/mod.ts";
import { queryProvider, type Runtime } from "../../programs/runtime/mod.ts";
import { Meter } from "./meter.ts";

/**
 * Charges each killed turn what its provider's own log shows. With no log to read, its cost stays
 * marked as incomplete, and so it does for as long as its provider may still be at work.
 */
export async function countKilledTurns(runtime: Runtime): Promise<void> {
  const { store } = runtime;
  const byOwner = Map.groupBy(openMeters(store), ({ owner }) => owner);
  for (const meter of [...byOwner].flatMap(([owner, meters]) => isAlive(owner) ? [] : meters)) {
    const turn = turnById(store, meter.turnId);
    if (turn) await countTurn(runtime, turn, meter);
  }
}

async function countTurn(runtime: Runtime, turn: TurnRow, open: OpenMeter): Promise<void> {
  const { store } = runtime;
  const { id, provider, taskId } = turn;
  // Every command comes through here, so one must go on where `ps` is missing or may not run.
  const isOver = await listProcesses(`${MARK_VARIABLE}=${processesOfTurn(turn).mark}`)
    .then((processes) => !processes.some(({ marked }) => marked), () => false);
  const requests = await requestsOf(runtime, turn, open);
  const terms = { id, budgets: open.budgets, payer: { id: open.payerId, alias: "" }, calls: 0 };
  const meter = new Meter(runtime, { ...terms, grant: { provider } }, open.model);
  const contextTokens = requests?.at(-1)?.usage.inputTokens;
  const total = sumUsage(requests?.map(({ usage }) => usage) ?? []);
  meter.report({ ...total, contextTokens }, turn.model ?? requests?.[0]?.model);
  await meter.estimate();

  store.attempt(() => {
    // Its owner may have ended it and exited, or another lmctl may have counted it meanwhile.
    if (!openMeters(store).some(({ turnId }) => turnId === id)) return;
    const { usage, model, pricing } = meter;
    const moreUsd = (usage.costUsd ?? 0) - (turnById(store, id)?.costUsd ?? 0);
    if (moreUsd > 0) {
      const at = requests?.at(-1)?.at;
      chargeDollars(store, moreUsd, { memberId: open.payerId, budgets: open.budgets, at });
      recordUsage(store, id, { ...usage, model });
      recordPricing(store, id, pricing);
    }
    if (requests && isOver) closeMeter(store, id);
    else markCostIncomplete(store, id, !requests);
    if (taskId !== null) updateTaskCost(store, taskId);
  });
}

/** The turn's requests, oldest first, or undefined if there is no telling. */
async function requestsOf(
  runtime: Runtime,
  { provider: name, providerPid, startedAt, endedAt, costUsd }: TurnRow,
  { dir, account, sessionId }: OpenMeter,
): Promise<StoredRequest[] | undefined> {
  try {
    const loaded = await loadProvider(name);
    const { command, requests } = loaded.provider;
    // With no program of its own, a provider ended in the same moment as its lmctl.
    if (!command && providerPid === null) return [];
    if (!requests || sessionId === undefined) return undefined;
    const stored = await queryProvider({ runtime }, { loaded, dir, account }, async (host) => {
      const own: StoredRequest[] = [];
      for await (const request of requests.call(loaded.provider, { id: sessionId, dir }, host)) {
        const isOwn = request.at >= startedAt && request.at <= (endedAt ?? Infinity);
        const event = isOwn && checkEvent({ ...request, type: "usage" });
        if (event && event.type === "usage") own.push({ ...event, at: request.at });
      }
      return own;
    });
    // A log that lacks even the requests that were seen is gone, or is somewhere else.
    return stored.length === 0 && costUsd ? undefined : stored.sort((a, b) => a.at - b.at);
  } catch (thrown) {
    if (thrown instanceof LmctlError) return undefined;
    throw thrown;
  }
}
