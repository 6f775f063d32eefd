/** Each cap beside its sum, as `cost`, `health`, `status` and the dashboard show it. */
import { callCaps, payersOfTeam } from "../turn/budget/mod.ts";
import { isAlive } from "../base/locks/mod.ts";
import type { Runtime } from "../programs/runtime/mod.ts";
import {
  memberById,
  openReservations,
  spentToday,
  teamsWithMembers,
  turnById,
} from "../base/store/mod.ts";
import { dollars } from "../words.ts";

export interface CapSum {
  /** A `--budget` is listed while a turn runs under it. */
  what: "daily_budget_usd" | "budget" | "--budget";
  team?: string;
  member?: string;
  capUsd: number;
  spentUsd: number;
}

/** The caps in dollars that bind one team, given by its path, or any. */
export function capsOf({ store, settings }: Runtime, team?: string): CapSum[] {
  const caps: CapSum[] = [];
  if (settings.dailyBudgetUsd !== undefined) {
    const spentUsd = spentToday(store);
    caps.push({ what: "daily_budget_usd", capUsd: settings.dailyBudgetUsd, spentUsd });
  }
  for (const path of team === undefined ? teamsWithMembers(store) : [team]) {
    for (const { id, alias: member, budget: capUsd } of payersOfTeam(store, path)) {
      if (capUsd === undefined) continue;
      caps.push({ what: "budget", team: path, member, capUsd, spentUsd: spentToday(store, id) });
    }
  }
  const running = openReservations(store).filter(({ turnId, owner }) => {
    const turn = isAlive(owner) && turnById(store, turnId);
    return turn && (!team || memberById(store, turn.memberId).team === team);
  });
  for (const { maxUsd, spentUsd } of callCaps(store, running.flatMap(({ budgets }) => budgets))) {
    caps.push({ what: "--budget", capUsd: maxUsd, spentUsd });
  }
  return caps.map((cap) => ({ ...cap, spentUsd: Number(cap.spentUsd.toFixed(9)) }));
}

/** A cap and its sum in words, such as "Coder's budget=: $1.20 of $5.00 today". */
export function capText({ what, member, capUsd, spentUsd }: CapSum): string {
  const sums = `${dollars(spentUsd)} of ${dollars(capUsd)}`;
  if (what === "--budget") return `A running call's --budget: ${sums}`;
  return `${member === undefined ? what : `${member}'s budget=`}: ${sums} today`;
}
