/** Each cap beside its sum, as `cost`, `health`, `status` and the dashboard show it. */
import { callCaps } from "../turn/budget/mod.ts";
import { isAlive } from "../base/locks/mod.ts";
import type { Runtime } from "../programs/runtime/mod.ts";
import {
  memberById,
  membersWithBudgets,
  openReservations,
  spentToday,
  turnById,
} from "../base/store/mod.ts";
import type { Team } from "../members/teamfile/mod.ts";
import { dollars } from "../words.ts";

export interface CapSum {
  /** A `--budget` is listed while a turn runs under it. */
  what: "daily_budget_usd" | "budget" | "--budget";
  team?: string;
  member?: string;
  capUsd: number;
  spentUsd: number;
}

/** The caps in dollars that bind one team, or any. */
export function capsOf({ store, settings }: Runtime, team?: Team): CapSum[] {
  const caps: CapSum[] = [];
  if (settings.dailyBudgetUsd !== undefined) {
    const spentUsd = spentToday(store);
    caps.push({ what: "daily_budget_usd", capUsd: settings.dailyBudgetUsd, spentUsd });
  }
  const members = team?.members.map((member) => ({ ...member, budget: member.line.budget })) ??
    membersWithBudgets(store);
  for (const { id, team, alias: member, budget: capUsd } of members) {
    if (capUsd === undefined) continue;
    caps.push({ what: "budget", team, member, capUsd, spentUsd: spentToday(store, id) });
  }
  const running = openReservations(store).filter(({ turnId, owner }) => {
    const turn = isAlive(owner) && turnById(store, turnId);
    return turn && (!team || memberById(store, turn.memberId).team === team.path);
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
