/** What a member's work must pass before it is merged. */
import { grantFor, recordedGrant, refuseUnknownCheck } from "../../members/access/mod.ts";
import type { Claim } from "../../turn/claim/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { filesMatching } from "../../base/git/mod.ts";
import { isOperator, stoppable } from "../../programs/runtime/mod.ts";
import { beginTurn, type CheckResult, endTurn, turnById } from "../../base/store/mod.ts";
import { someOf } from "../../words.ts";
import { runCheckCommand } from "../../work/mod.ts";

export interface MergeCheckOptions {
  /** A command to check with, or false for no check. The operator's replaces the member's own. */
  check?: string | false;
  /** Called as a command starts. */
  checking?: (command: string) => void;
}

export interface MergeChecks {
  commands: string[];
  protect: readonly string[];
}

/** The checks for a merge. A member that merges can add to the granted ones, but drop none. */
export function checksForMerge(claim: Claim, { check }: MergeCheckOptions): MergeChecks {
  const { caller, member } = claim;
  const operator = isOperator(caller);
  if (check === false && !operator) {
    throw new LmctlError("access_denied", "Only the operator may merge with no check");
  }
  if (check === false) return { commands: [], protect: [] };
  if (check) refuseUnknownCheck(caller, member.team, check);
  // A line that has changed in other ways can be merged without being confirmed first.
  const isChecked = [member.line, recordedGrant(caller.runtime.store, member.id)]
    .some((source) => source?.check || source?.protect?.length);
  const grant = isChecked ? grantFor(caller, claim).grant : undefined;
  const commands = operator ? [check ?? grant?.check] : [grant?.check, check];
  return {
    commands: [...new Set(commands.flatMap((command) => command ? [command] : []))],
    protect: grant?.protect ?? [],
  };
}

/** Throws if the merge would change a protected path. Globs start at the top or at `folder`. */
export function refuseProtected(
  { member }: Claim,
  files: readonly string[],
  { protect, folder }: { protect: readonly string[]; folder: string },
): void {
  const touched = filesMatching(files, protect, folder);
  if (touched.length === 0) return;
  const message = `${member.alias}'s work changes protected paths: ${someOf(touched)}`;
  throw new LmctlError("check_failed", message, {
    hint: `your checkout is unchanged; have ${member.alias} put them back, or use --no-check`,
  });
}

/** Runs a check in the member's folder, and throws unless it passes. */
export async function runMergeCheck(
  claim: Claim,
  command: string,
  dir: string,
): Promise<CheckResult> {
  const { caller: { runtime }, member, turnId } = claim;
  const { store } = runtime;
  const isStopped = (): boolean => Boolean(turnById(store, turnId)?.stopRequested);
  using stop = stoppable(claim.caller, isStopped);
  const { signal } = stop.caller;
  const { check, problem } = await runCheckCommand(claim, command, { dir, signal }).catch(
    (thrown) => {
      // A merge leaves no turn behind, but `stop` reads from one that it has ended something.
      if (isStopped()) {
        beginTurn(store, turnId, { prompt: command, messages: 0 });
        endTurn(store, turnId, { error: asError(thrown) });
      }
      throw thrown;
    },
  );
  if (problem === undefined) return check;
  const message = `The merged result fails its check: ${problem}\n${check.output}`.trim();
  throw new LmctlError("check_failed", message, {
    hint: `your checkout is unchanged, and ${member.alias}'s worktree holds the merged result: ` +
      "have it fix that, and merge again",
    details: { check },
  });
}
