/** What a member's work must pass before it is merged. */
import { commitTree, treeOf } from "../../base/git/mod.ts";
import {
  beginTurn,
  type CheckResult,
  endTurn,
  turnById,
  withdrawWorkApprovals,
} from "../../base/store/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { type Demands, judge, type Verdict } from "../../gate/mod.ts";
import { openRunners, refuseChoiceOfMember } from "../../gate/runner/mod.ts";
import {
  grantFor,
  noteUse,
  recordedGrant,
  refuseUnknownCheck,
  withFoundSetup,
} from "../../members/access/mod.ts";
import { isOperator, stoppable } from "../../programs/runtime/mod.ts";
import { approvalOfWork } from "../../turn/ask/mod.ts";
import type { Claim } from "../../turn/claim/mod.ts";
import { command } from "../../words.ts";

export interface MergeCheckOptions {
  /** A command to check with, or false for no check. The operator's replaces the member's own. */
  check?: string | false;
  /** Whether to leave out the repository's hooks. */
  noVerify?: boolean;
  /** Where set-up, hooks and the check run. The default is the setting `runner`. */
  runners?: readonly string[];
  warned?: (text: string) => void;
  /** Called as a command starts. */
  checking?: (command: string) => void;
}

/** A merged result that isn't in the user's checkout yet. */
export interface MergedResult {
  checkout: string;
  base: string;
  commit: string;
}

/**
 * What a merge must pass, which is nothing with no check. A member that merges can add to the
 * granted checks, but drop none. `folder` is where the member works, from the repository's top.
 */
export function demandsOfMerge(
  claim: Claim,
  { check, noVerify, runners }: MergeCheckOptions,
  folder: string,
): Demands | undefined {
  const { caller, member } = claim;
  const operator = isOperator(caller);
  if ((check === false || noVerify) && !operator) {
    throw new LmctlError("access_denied", "Only the operator may merge with no check or no hooks");
  }
  if (!operator) refuseChoiceOfMember(runners);
  if (check === false) return undefined;
  if (check) refuseUnknownCheck(caller, member.team, check);
  noteUse(caller, claim.team);
  // A line that has changed in other ways can be merged without being confirmed first.
  const recorded = recordedGrant(caller.runtime.store, member.id);
  const isChecked = [member.line, recorded].some((from) => from?.check || from?.protect?.length);
  const grant = isChecked
    ? grantFor(caller, claim).grant
    : recorded && withFoundSetup(caller.runtime, member, recorded);
  const commands = operator ? [check ?? grant?.check] : [grant?.check, check];
  return {
    commands: [...new Set(commands.flatMap((command) => command ? [command] : []))],
    protect: grant?.protect ?? [],
    folder,
    setup: grant?.setup,
    copy: grant?.copy,
    expose: grant?.expose,
    timeoutMs: member.line.checkTimeoutMs,
    skip: noVerify ? ["hooks"] : [],
  };
}

/** Has the gate judge a merged result, and gives the commit to merge. Unless it passes, it throws. */
export async function judgeMerge(
  claim: Claim,
  { checkout, base, commit }: MergedResult,
  { demands, checking, runners: names, warned }: MergeCheckOptions & { demands: Demands },
): Promise<{ commit: string; check?: CheckResult }> {
  const { caller: { runtime: { store, liveness: { owner } } }, member, turnId } = claim;
  const isStopped = (): boolean => Boolean(turnById(store, turnId)?.stopRequested);
  using stop = stoppable(claim.caller, isStopped);
  await using runners = await openRunners(names, { owner, warned });
  const runner = runners.at({ ...demands, checkout });
  const tree = await treeOf(checkout, commit);
  const candidate = { checkout, base, commit, tree, message: `Merge branch '${member.alias}'\n` };
  const verdict = await judge(candidate, demands, { runner, signal: stop.caller.signal, checking })
    .catch((thrown) => {
      // A merge leaves no turn behind, but `stop` reads from one that it has ended something.
      if (isStopped()) {
        beginTurn(store, turnId, { prompt: demands.commands.join(" && "), messages: 0 });
        endTurn(store, turnId, { error: asError(thrown) });
      }
      throw thrown;
    });
  refuseUnlessPassed(claim, verdict);
  const { check, candidate: { tree: judged } } = verdict;
  if (judged === tree) return { commit, check };
  const message = "Reformat files as the pre-commit hook does";
  return {
    commit: await commitTree(checkout, { tree: judged, parents: [commit], message }),
    check,
  };
}

function refuseUnlessPassed(
  { caller, member }: Claim,
  { refusal, doubts, check, candidate }: Verdict,
): void {
  const { alias } = member;
  if (refusal) {
    const message = `The merged result ${refusal.summary}\n${refusal.evidence ?? ""}`.trim();
    throw new LmctlError("check_failed", message, {
      hint: `your checkout is unchanged, and ${alias}'s worktree holds the merged result: ` +
        "have it fix that and merge again, or use --no-check",
      details: { check },
    });
  }
  if (doubts.length === 0) return;
  const { id, state, summary } = approvalOfWork(caller, member, doubts);
  if (state === "approved") return;
  // A person who merges again may have changed their mind. A member mustn't be able to nag.
  const asksAgain = state === "denied" && isOperator(caller);
  if (asksAgain) withdrawWorkApprovals(caller.runtime.store, member.id);
  // The worktree may change before anyone looks, so `lmctl diff` may not show what is asked about.
  const diff = `git diff ${candidate.base.slice(0, 12)} ${candidate.commit.slice(0, 12)}`;
  const next = state === "open"
    ? `\`${diff}\` shows it; if that is right, a person runs ${
      command("approve", id)
    }; then merge again`
    : `a person has refused that, so have ${alias} undo it${
      asksAgain ? ", or merge again to be asked anew" : ""
    }`;
  throw new LmctlError("check_failed", `${alias}'s work ${summary}`, {
    hint: `your checkout is unchanged; ${next}`,
    details: { ask: id },
  });
}
