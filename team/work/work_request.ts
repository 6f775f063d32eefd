import type { Claim, ClaimOptions } from "../turn/claim/mod.ts";
import { type ErrorKind, LmctlError } from "../error.ts";
import type { AskedChecks, Checks, RetryRules } from "../base/policy/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import type { MemberRef, Round } from "../base/store/mod.ts";
import type { PreparedTurn, TurnRequest, TurnResult } from "../turn/mod.ts";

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
  /** For work that keeps its own record of how far it got. */
  resume?: WorkProgress;
  /** A last test, for work that has passed all the others. */
  land?(submission: Submission): Promise<RoundFailure | undefined>;

  /** Called as a turn, a check or a review begins. */
  began?(stage: WorkStage, progress: WorkProgress & { turnId: number; tree?: string }): void;
  /** Called in the transaction that records a round that didn't pass. */
  roundFailed?(progress: WorkProgress): void;
  /** Called when the member is free again, whatever came of the try. */
  tried?(): void;
  /** Called before the pause that comes between a failure and the next try. */
  pausing?(failure: LmctlError, until: number): void;
  /** Called after that pause. The next try waits for it. */
  resuming?(): Promise<void>;
}

export type WorkStage = "turn" | "check" | "review";

/** How far some work has got. */
export interface WorkProgress {
  /** The round that is under way, from 1. */
  round: number;
  /** The number of rounds before those that `rounds` limits. */
  roundsBefore?: number;
  /** The tree of the files that the work started from. Outside git there is none. */
  base?: string;
  /** What the round before found. */
  feedback?: string;
  /** The member's reply in this round, once its turn has finished. */
  reply?: string;
}

/** A member's folder, and the checks that it is to pass. */
export interface FolderToCheck {
  prepared: PreparedTurn;
  request: TurnRequest;
  budgets: readonly number[];
  hops: number;
  checks: Checks;
  /** What was found so far. */
  round: Round;
  /** The tree to put a task's worktree back to after each check. */
  restore?: string;
}

/** The outcome of a round's turn, while it is being judged. */
export interface Submission extends FolderToCheck {
  work: WorkRequest;
  progress: WorkProgress;
  /** What the member was first asked. */
  asked: string;
  /** The files as the turn left them. */
  tree?: string;
  /** Runs a reviewer's turn, which waits out limits as any other work does. */
  runWork: RunWork;
}

export type RunWork = (caller: Caller, member: MemberRef, work: WorkRequest) => Promise<WorkResult>;

/** Why a round didn't pass. */
export interface RoundFailure {
  kind: ErrorKind;
  /** Completes "Coder's work …". */
  summary: string;
  /** The output or the review, line for line. */
  evidence?: string;
  /** What the member is to do about it. With none, another round is no use. */
  advice?: string;
}

/** Work that is done. The reply and the usage are those of its last turn. */
export interface WorkResult extends TurnResult {
  /** The round that passed, if the work was checked. */
  round?: Round;
  /** What all its turns cost, with its reviews and the calls to teammates. Null if none told. */
  totalCostUsd: number | null;
  /** Who did the last turn, if that was a stand-in. */
  fallback?: string;
}
