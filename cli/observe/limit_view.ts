import type { Limits } from "../../team/observe/mod.ts";
import { isoTime, localTime } from "../../team/time.ts";

export function limitLines({ limits, windows }: Limits): string[] {
  return [
    ...limits.map((limit) => {
      const until = limit.resetAt ? `until ${localTime(limit.resetAt)}` : "with no reset time";
      return `${loginOf(limit)}${limit.model && ` ${limit.model}`} is at a usage limit ${until}`;
    }),
    ...windows.map((window) => {
      const { name, usedShare, resetAt } = window;
      const resets = resetAt ? `, and resets at ${localTime(resetAt)}` : "";
      return `${loginOf(window)}: the ${name} window is ${
        Math.round(100 * usedShare)
      }% used${resets}`;
    }),
  ];
}

export function limitsJson({ caps, limits, windows }: Limits): object {
  return {
    caps,
    limits: limits.map(({ account, model, resetAt, ...limit }) => (
      { ...limit, account: account || null, model: model || null, resetAt: isoTime(resetAt) }
    )),
    windows: windows.map(({ account, resetAt, ...window }) => (
      { ...window, account: account || null, resetAt: isoTime(resetAt) }
    )),
  };
}

function loginOf({ provider, account }: { provider: string; account: string }): string {
  return account ? `${provider} (account ${account})` : provider;
}
