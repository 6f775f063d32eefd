/** The shared record of usage limits. It lets one turn at a time find out whether a limit has lifted. */
import { standInText } from "../../grammar/account_values.ts";
import type { Member } from "../../grammar/teamfile.ts";
import { LmctlError } from "../error.ts";
import { isAlive } from "../base/locks/mod.ts";
import { growingPause } from "../base/policy/mod.ts";
import {
  allLimits,
  type LimitKey,
  type LimitRow,
  limitsOn,
  removeLimits,
  saveLimit,
  Store,
  turnById,
} from "../base/store/mod.ts";
import { localTime } from "../time.ts";

/** What a limit can bind: a member's line, or one of its stand-ins. */
type Login = Pick<Member, "provider" | "model" | "account">;

/** The accounts and models that are known to be limited. A limit whose reset has passed is over. */
export function limitedAccounts(store: Store): LimitRow[] {
  return allLimits(store).filter(({ resetAt }) => resetAt === null || resetAt > Date.now());
}

/** The limit that keeps work from starting a turn now, if any does. */
export function blockingLimit(store: Store, login: Login): LimitRow | undefined {
  return limitsOn(store, keyOf(login)).find(({ nextTryAt, probeTurnId }) => {
    const probe = probeTurnId === null ? undefined : turnById(store, probeTurnId);
    return nextTryAt > Date.now() || (probe?.state === "running" && isAlive(probe.owner));
  });
}

export function isLimited(store: Store, login: Login): boolean {
  return limitsOn(store, keyOf(login)).length > 0;
}

/** Makes a turn the one that tries, unless it is too early or another does. Then it gives the limit. */
export function takeProbe(store: Store, login: Login, turnId: number): LimitRow | undefined {
  return store.transaction(() => {
    const blocking = blockingLimit(store, login);
    if (blocking) return blocking;
    for (const row of limitsOn(store, keyOf(login))) {
      saveLimit(store, { ...row, probeTurnId: turnId });
    }
  });
}

/** Records the limit that a turn has met. Without a reset time, each failed probe doubles the wait. */
export function recordLimit(store: Store, login: Login, error: LmctlError): void {
  const key = { ...keyOf(login), ...!error.modelOnly && { model: "" } };
  store.attempt(() => {
    const now = Date.now();
    const before = limitsOn(store, key).find(({ model }) => model === key.model);
    const resetAt = (error.resetAt ?? 0) > now ? error.resetAt ?? null : null;
    // Turns that were under way when the limit came fail together, and count as one.
    if (before && before.nextTryAt > now && resetAt === null) return;
    const probes = resetAt === null && error.resetAt === undefined ? before?.probes ?? 0 : 0;
    saveLimit(store, {
      ...key,
      message: error.message,
      since: before?.since ?? now,
      resetAt,
      nextTryAt: Math.max(resetAt ?? 0, now + growingPause(probes)),
      probes: probes + 1,
      probeTurnId: null,
    });
  });
}

export function liftLimit(store: Store, login: Login): void {
  store.attempt(() => removeLimits(store, keyOf(login)));
}

/** The error of work that started no turn because of a limit. */
export function limitError(alias: string, limit: LimitRow): LmctlError {
  const who = standInText({
    ...limit,
    model: limit.model || undefined,
    account: limit.account || undefined,
  });
  const resetAt = limit.resetAt ?? undefined;
  const when = resetAt === undefined ? "" : ` until ${localTime(resetAt)}`;
  return new LmctlError(
    "upstream_throttled",
    `${alias} can't start: ${who} is at a usage limit${when}`,
    {
      hint: "a chat without --wait tries all the same",
      resetAt,
    },
  );
}

function keyOf({ provider, account = "", model = "default" }: Login): LimitKey {
  return { provider, account, model };
}
