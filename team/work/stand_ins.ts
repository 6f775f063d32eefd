import { standInText } from "../../grammar/account_values.ts";
import type { Member, StandIn } from "../../grammar/teamfile.ts";
import type { Claim } from "../turn/claim/mod.ts";
import { type ErrorKind, LmctlError } from "../error.ts";
import { loadProvider } from "../programs/process/mod.ts";
import { type LimitRow, Store } from "../base/store/mod.ts";
import { asStandIn, type TeamMember } from "../members/teamfile/mod.ts";
import {
  blockingLimit,
  isLimited,
  liftLimit,
  limitError,
  recordLimit,
  takeProbe,
} from "./limits.ts";

/** Failures that mean that a stand-in is of no use, and say nothing about the work. */
const UNUSABLE: readonly ErrorKind[] = ["not_installed", "auth_required", "model_unavailable"];

/** Chooses who runs each turn of some work: the member itself, or at a limit one of its `fallback=`. */
export class StandIns {
  readonly #store: Store;
  /** Whether the work starts no turn that is known to meet a limit. */
  readonly #heedsLimits: boolean;
  /** The member's own line, then its stand-ins. */
  #candidates: StandIn[] = [];
  /** Who ran the latest turn. It is unset if that never started. */
  #chosen?: StandIn;
  /** The failure of each candidate that has failed in this work, by its name. */
  readonly #failed = new Map<string, LmctlError>();
  #wasLimited = false;

  constructor(store: Store, heedsLimits: boolean) {
    this.#store = store;
    this.#heedsLimits = heedsLimits;
  }

  /** The stand-in that ran the latest turn, if the member didn't itself. */
  get name(): string | undefined {
    return this.#chosen && this.#chosen !== this.#candidates[0]
      ? standInText(this.#chosen)
      : undefined;
  }

  /** Gives the member as the next turn is to run it. It throws if all are limited. */
  async choose({ member, turnId }: Claim): Promise<TeamMember> {
    const store = this.#store;
    const { line } = member;
    this.#chosen = undefined;
    this.#candidates = [line, ...await usableStandIns(line)];
    const limits: LimitRow[] = [];
    for (const who of this.#candidates.filter((who) => this.#mayTry(who))) {
      this.#wasLimited = isLimited(store, who);
      const limit = this.#heedsLimits && this.#wasLimited && takeProbe(store, who, turnId);
      if (limit) {
        limits.push(limit);
        continue;
      }
      this.#chosen = who;
      return who === line ? member : asStandIn(store, member, who);
    }
    const [first] = limits.sort((a, b) => a.nextTryAt - b.nextTryAt);
    throw first ? limitError(member.alias, first) : [...this.#failed.values()][0];
  }

  /** The provider has answered, so whatever limit it had is over. */
  answered(): void {
    if (this.#chosen && this.#wasLimited) liftLimit(this.#store, this.#chosen);
    this.#wasLimited = false;
  }

  /** Takes note of a failure, and tells whether another candidate can go on at once. */
  failed(error: LmctlError): boolean {
    const who = this.#chosen;
    const isLimit = error.cause === "usage_limit";
    if (
      !who ||
      !(isLimit || error.cause === "billing" || (this.name && UNUSABLE.includes(error.kind)))
    ) {
      return false;
    }
    if (isLimit && isShared(error)) recordLimit(this.#store, who, error);
    this.#failed.set(standInText(who), error);
    return this.isAnyFree();
  }

  /** Whether some candidate may start a turn now. */
  isAnyFree(): boolean {
    return this.#candidates.some((who) =>
      this.#mayTry(who) && !(this.#heedsLimits && blockingLimit(this.#store, who))
    );
  }

  /** What the work is up against when nobody can go on: the limit that lifts first, if there is one. */
  obstacle(error: LmctlError): LmctlError {
    const who = this.#chosen;
    if (this.#candidates.length === 1 || !who || this.#failed.get(standInText(who)) !== error) {
      return error;
    }
    const limits = this.#candidates.flatMap((other) => {
      const failure = this.#failed.get(standInText(other));
      if (failure) return failure.cause === "usage_limit" ? [failure] : [];
      const limit = blockingLimit(this.#store, other);
      return limit ? [limitError(standInText(other), limit)] : [];
    });
    return limits.sort((a, b) => (a.resetAt ?? 0) - (b.resetAt ?? 0))[0] ??
      [...this.#failed.values()][0];
  }

  /** Lets those that met a limit be tried again. One that is on record still has to lift first. */
  forgetLimits(which: "recorded" | "all"): void {
    for (const [name, error] of this.#failed) {
      if (error.cause === "usage_limit" && (which === "all" || isShared(error))) {
        this.#failed.delete(name);
      }
    }
  }

  #mayTry(who: StandIn): boolean {
    return !this.#failed.has(standInText(who));
  }
}

/** A provider that gave neither a cause nor a time may mean this one request, and not its account. */
function isShared({ vague, resetAt }: LmctlError): boolean {
  return !vague || resetAt !== undefined;
}

/** A stand-in never has more access than its member, so its provider must be able to hold it to that. */
async function usableStandIns({ fallback, access = "edit" }: Member): Promise<StandIn[]> {
  const usable: StandIn[] = [];
  for (const who of fallback) {
    const loaded = await loadProvider(who.provider).catch(() => undefined);
    if (access === "full" ? loaded : loaded?.provider.access?.includes(access)) usable.push(who);
  }
  return usable;
}
