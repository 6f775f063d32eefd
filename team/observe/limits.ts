import type { Caller } from "../runtime/mod.ts";
import { type LimitRow, type LimitWindow, limitWindows } from "../store/mod.ts";
import type { TeamMember } from "../teamfile/mod.ts";
import { limitedAccounts } from "../work/mod.ts";

/** What holds work back: the accounts that are at a usage limit, and how full their windows are. */
export interface Limits {
  limits: Pick<LimitRow, "provider" | "account" | "model" | "message" | "resetAt">[];
  windows: LimitWindow[];
}

/** The limits on all providers, or on those that some members use. */
export function limitsOf({ runtime: { store } }: Caller, members?: readonly TeamMember[]): Limits {
  const lines = members?.flatMap(({ line }) => [line, ...line.fallback]);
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
  };
}
