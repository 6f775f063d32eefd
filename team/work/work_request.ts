import type { AskedChecks, RetryRules } from "../base/policy/mod.ts";
import type { Round } from "../base/store/mod.ts";
import type { LmctlError } from "../error.ts";
import type { Claim, ClaimOptions } from "../turn/claim/mod.ts";
import type { TurnRequest, TurnResult } from "../turn/mod.ts";

/** Something for a member to do, what it must pass, and how patient its caller is. */
export interface WorkRequest extends ClaimOptions {
  /**
   * Called once the member is held, and again for each retry after a failure that is no usage
   * limit. What it puts in `held` lasts until then.
   */
  request(claim: Claim, held: DisposableStack): TurnRequest | Promise<TurnRequest>;
  retry?: RetryRules;
  /** Whether it comes from a lane, which waits out limits for it between tries. */
  isQueued?: boolean;
  /** Checks on top of the member's own. With "none", not even those apply. */
  checks?: AskedChecks | "none";
  /** Names work that may be taken up again. Its changes then count from its first start. */
  name?: string;
  /** Hears what the work does. After a pause, the work goes on only once this has returned. */
  listen?(event: WorkEvent): unknown;
}

export type WorkStage = "turn" | "check" | "review";

export type WorkEvent =
  /** A turn, a check or a review begins. */
  | { type: "began"; stage: WorkStage; round: number; turnId: number }
  /** A round didn't pass. This comes inside the transaction that records it. */
  | { type: "refused"; feedback: string; isFree?: boolean }
  /** The member is free again, whatever came of the try. */
  | { type: "freed" }
  /** There is a pause between a failure and the next try. */
  | { type: "paused"; failure: LmctlError; until: number }
  | { type: "resumed" };

/** Work that is done. The reply and the usage are those of its last turn. */
export interface WorkResult extends TurnResult {
  /** The round that passed, if the work was checked. */
  round?: Round;
  /** What all its turns cost, with its reviews and the calls to teammates. Null if none told. */
  totalCostUsd: number | null;
  /** Who did the last turn, if that was a stand-in. */
  fallback?: string;
}
