import { recordedGrant } from "../../members/access/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Caller, Payer, Runtime } from "../../programs/runtime/mod.ts";
import {
  addBudget,
  budgetRows,
  membersOfTeam,
  spentToday,
  type Store,
} from "../../base/store/mod.ts";
import { loadTeam, type TeamMember } from "../../members/teamfile/mod.ts";
import { count, dollars } from "../../words.ts";

/** Limits on all that a call sets off. */
export interface Caps {
  maxUsd?: number;
  maxTurns?: number;
}

/** A limit in dollars, and how much of it is used. */
export interface DollarCap {
  name: string;
  maxUsd: number;
  spentUsd: number;
  hint: string;
  /** Whether another turn counts against it. */
  covers(turn: { payerId: number; budgets: readonly number[] }): boolean;
}

/** A member with no recorded grant spends from its caller's `budget=`, or that would be no cap. */
export function payerFor(caller: Caller, member: TeamMember, recorded: boolean): Payer {
  if (member.madeFrom) return payerFor(caller, member.madeFrom, recorded);
  const { runtime: { store }, onBehalfOf: sender } = caller;
  const own = { ...member, budget: budgetInForce(store, member) };
  if (recorded) return own;
  const sponsor = sender
    ? payersOfTeam(store, sender.team).find(({ id }) => id === sender.id)
    : caller.turn?.payer;
  return sponsor?.budget === undefined ? own : sponsor;
}

/** A member's daily cap. A lower `budget=` applies at once, and a higher one once it is confirmed. */
function budgetInForce(
  store: Store,
  { id, line }: { id: number; line?: { budget?: number } },
): number | undefined {
  const given = [line?.budget, recordedGrant(store, id)?.budget].filter((usd) => usd !== undefined);
  return given.length > 0 ? Math.min(...given) : undefined;
}

/** A team's members with their daily caps. If its file can't be read, those that were confirmed. */
export function payersOfTeam(store: Store, path: string): Payer[] {
  let members: { id: number; alias: string }[];
  try {
    members = loadTeam(store, path).members;
  } catch (thrown) {
    if (!(thrown instanceof LmctlError)) throw thrown;
    members = membersOfTeam(store, path).filter(({ listed }) => listed);
  }
  return members.map((member) => ({ ...member, budget: budgetInForce(store, member) }));
}

/** The budgets for a new call: its caller's, and one more if it has caps of its own. */
export function budgetsFor(caller: Caller, caps: Caps = {}): number[] {
  const inherited = [...caller.turn?.budgets ?? []];
  if (caps.maxUsd === undefined && caps.maxTurns === undefined) return inherited;
  return [...inherited, addBudget(caller.runtime.store, caps)];
}

/** Why no more turns may start under these budgets, if so. */
export function budgetError(store: Store, budgets: readonly number[]): LmctlError | undefined {
  const spent = budgetRows(store, budgets).find((row) => row.turns >= (row.maxTurns ?? Infinity));
  if (!spent) return capError(callCaps(store, budgets));
  return new LmctlError(
    "budget_exceeded",
    `--max-turns ${spent.maxTurns} is reached: ${count(spent.turns, "turn")} ran`,
    { hint: "a new call has a new count" },
  );
}

/** Whether a cap is reached, or would be if `moreUsd` were spent too. */
export function isReached({ spentUsd, maxUsd }: DollarCap, moreUsd: number = 0): boolean {
  // Sums of decimal fractions fall short by a rounding error: 0.1 ten times isn't quite 1.
  return spentUsd + moreUsd >= maxUsd - 1e-9;
}

/** The error for the first of some caps that is reached. */
export function capError(caps: readonly DollarCap[]): LmctlError | undefined {
  const cap = caps.find((cap) => isReached(cap));
  return cap && new LmctlError(
    "budget_exceeded",
    `${cap.name} of ${dollars(cap.maxUsd)} is reached: ${dollars(cap.spentUsd)} spent`,
    { hint: cap.hint },
  );
}

/** All the dollar caps that bind a turn. */
export function capsOver(
  runtime: Runtime,
  { budgets, payer }: { budgets: readonly number[]; payer: Payer },
): DollarCap[] {
  return [...callCaps(runtime.store, budgets), ...dailyCaps(runtime, payer)];
}

/** The dollar caps of some budgets. */
export function callCaps(store: Store, budgets: readonly number[]): DollarCap[] {
  const hint = "a new call has a new budget";
  return budgetRows(store, budgets).flatMap(({ id, maxUsd, spentUsd }): DollarCap[] => {
    if (maxUsd === null) return [];
    return [{ name: "--budget", maxUsd, spentUsd, hint, covers: (t) => t.budgets.includes(id) }];
  });
}

/** The caps on today that bind a member. */
export function dailyCaps({ store, settings }: Runtime, payer: Payer): DollarCap[] {
  const hint = "it starts again at midnight, or when the cap is raised";
  const caps: DollarCap[] = [];
  if (payer.budget !== undefined) {
    const spentUsd = spentToday(store, payer.id);
    caps.push({
      name: `${payer.alias}'s daily budget=`,
      maxUsd: payer.budget,
      spentUsd,
      hint,
      covers: ({ payerId }) => payerId === payer.id,
    });
  }
  if (settings.dailyBudgetUsd !== undefined) {
    const [maxUsd, spentUsd] = [settings.dailyBudgetUsd, spentToday(store)];
    caps.push({ name: "daily_budget_usd", maxUsd, spentUsd, hint, covers: () => true });
  }
  return caps;
}
