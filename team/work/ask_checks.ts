import { noteUse, refuseUnknownCheck } from "../members/access/mod.ts";
import type { AskedChecks } from "../base/policy/mod.ts";
import { type Caller, isOperator } from "../programs/runtime/mod.ts";
import { resolveAddress } from "../members/teamfile/mod.ts";

/** `--check`, `--review`, `--protect` and `--rounds`, as a caller gave them. */
export interface CheckOptions {
  check?: string;
  review?: string;
  protect?: readonly string[];
  rounds?: number;
}

/**
 * The checks that a caller's options ask for. An operator's `check` or `review` replaces the
 * member's own, and an empty one turns it off. A member's can only add to them.
 */
export function askedChecks(
  caller: Caller,
  team: string | undefined,
  options: CheckOptions,
): AskedChecks {
  const { check, review, protect, rounds } = options;
  if (check) refuseUnknownCheck(caller, team, check);
  const replaced = [check !== undefined && "check", review !== undefined && "reviewer"] as const;
  return {
    commands: check ? [check] : [],
    reviewers: review ? [absoluteAddress(caller, review)] : [],
    protect,
    rounds,
    replaces: isOperator(caller) ? replaced.filter((key) => key !== false) : [],
  };
}

/** A teamfile in an address is relative to the caller's folder, which the work doesn't know. */
function absoluteAddress(caller: Caller, address: string): string {
  if (!address.includes(":")) return address;
  const { team, member } = resolveAddress(caller, address);
  noteUse(caller, team);
  return `${team.path}:${member.alias}`;
}
