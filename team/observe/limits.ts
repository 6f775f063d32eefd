import type { Caller } from "../programs/runtime/mod.ts";
import { type LimitRow, type LimitWindow, limitWindows } from "../base/store/mod.ts";
import type { Team } from "../members/teamfile/mod.ts";
import { limitedAccounts } from "../work/mod.ts";
import { capsOf, type CapSum } from "./cap_sums.ts";

/** What holds work back: caps, the accounts at a usage limit, and how full their windows are. */
export interface Limits {
  limits: Pick<LimitRow, "provider" | "account" | "model" | "message" | "resetAt">[];
  windows: LimitWindow[];
  caps: CapSum[];
}

/** The limits on all providers, or on those that a team uses. */
export function limitsOf({ runtime }: Caller, team?: Team): Limits {
  const { store } = runtime;
  const lines = team?.members.flatMap(({ line }) => [line, ...line.fallback]);
  const isUsed = ({ provider, account }: Pick<LimitRow, "provider" | "account">): boolean =>
    lines?.some((line) => line.provider === provider && (line.account ?? "") === account) ?? true;
  return {
    limits: limitedAccounts(store).filter(isUsed)
      .map(({ provider, account, model, message, resetAt }) => ({
        provider,
        account,
        model,
        message,
        resetAt,
      })),
    windows: limitWindows(store).filter(isUsed),
    caps: capsOf(runtime, team?.path),
  };
}
