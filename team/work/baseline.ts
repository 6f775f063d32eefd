import { isWorkFailure, LmctlError } from "../error.ts";
import { type GitPlace, snapshotTree } from "../base/git/mod.ts";
import { type Checks, checksFor, hasChecks } from "../base/policy/mod.ts";
import {
  forgetUncheckedWork,
  saveUncheckedWork,
  uncheckedWork,
  type WorkKey,
} from "../base/store/mod.ts";
import type { PreparedTurn } from "../turn/mod.ts";
import { findReviewer } from "./review.ts";
import type { WorkProgress, WorkRequest } from "./work_request.ts";

/**
 * Knows what files some work started from, and so what it has changed. The store keeps that until
 * the work passes, so work that a crash or a timeout cut off can't go unchecked at its next try.
 */
export class Baseline {
  readonly #work: WorkRequest;
  readonly #progress: WorkProgress;
  #taken?: PreparedTurn;
  /** Whether an earlier try left changes that never passed. */
  #leftUnchecked = false;
  /** The files as the last round left them. */
  #judged?: string;

  constructor(work: WorkRequest, progress: WorkProgress) {
    this.#work = work;
    this.#progress = progress;
  }

  /** Tells whether anything may have to be checked. If so, it notes the files before the turn. */
  async take(prepared: PreparedTurn): Promise<boolean> {
    const { checks = {}, name, land } = this.#work;
    if (checks === "none") return false;
    if (this.#taken) return true;
    const possible = checksFor(checks, prepared.grant, true);
    if (!hasChecks(possible) && !land) return false;
    for (const address of possible.reviewers) findReviewer(prepared, address);
    if (!this.#work.resume) {
      const { store } = prepared.claim.caller.runtime;
      const earlier = uncheckedWork(store, this.#key(prepared));
      // Between two chats the user may have changed the checkout, and that isn't the member's work.
      const isOwn = name !== undefined || prepared.worktree !== undefined;
      this.#progress.base = (isOwn && earlier?.baseTree) || await treeOf(prepared);
      this.#leftUnchecked = earlier !== undefined;
      refuseUnprotectable(prepared, possible, this.#progress.base);
      saveUncheckedWork(store, this.#key(prepared), this.#progress.base);
    }
    this.#taken = prepared;
    return true;
  }

  /** The files as they are now, and the checks that therefore apply. */
  async compare(prepared: PreparedTurn): Promise<{ tree?: string; checks: Checks }> {
    const { checks = {} } = this.#work;
    const { base, round } = this.#progress;
    if (!this.#taken) return { checks: checksFor({}, prepared.grant, false) };
    const tree = this.#judged = await treeOf(prepared);
    if (base !== undefined && tree === undefined) {
      throw new LmctlError("invalid", `${prepared.grant.dir} is no longer in a git repository`);
    }
    const changed = tree === undefined || tree !== base || round > 1 || this.#leftUnchecked;
    return { tree, checks: checksFor(checks === "none" ? {} : checks, prepared.grant, changed) };
  }

  passed(): void {
    const prepared = this.#taken;
    if (prepared) forgetUncheckedWork(prepared.claim.caller.runtime.store, this.#key(prepared));
  }

  /**
   * Forgets work that has failed, unless its next try owes a check. It does if this try or an earlier
   * one left changes that no round judged, or if it is named work that has failed a round.
   */
  async failed(error: LmctlError): Promise<void> {
    const prepared = this.#taken;
    const { name, resume } = this.#work;
    if (!prepared || resume) return;
    const isFirstRound = this.#progress.round === 1;
    if (isFirstRound ? this.#leftUnchecked : name !== undefined) return;
    const lastSeen = isFirstRound ? this.#progress.base : this.#judged;
    if (!isWorkFailure(error.kind) && await treeOf(prepared).catch(() => null) !== lastSeen) return;
    prepared.claim.caller.runtime.store.attempt(() => this.passed());
    // If the work is tried again, it starts from the files as they are then.
    this.#taken = undefined;
  }

  #key({ claim }: PreparedTurn): WorkKey {
    return [claim.member.id, this.#work.name ?? ""];
  }
}

/** Where git is asked about a member's files. */
export function placeOf({ worktree, grant }: PreparedTurn): GitPlace {
  return worktree ?? grant.dir;
}

function treeOf(prepared: PreparedTurn): Promise<string | undefined> {
  return snapshotTree(placeOf(prepared));
}

function refuseUnprotectable({ grant }: PreparedTurn, { protect }: Checks, base?: string): void {
  if (protect.length === 0 || base !== undefined) return;
  throw new LmctlError("invalid", `Cannot protect paths in ${grant.dir}, which isn't in git`, {
    hint: "run `git init` there, or leave protect out",
  });
}
