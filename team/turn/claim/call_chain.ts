import { LmctlError } from "../../error.ts";
import { callChain, type Caller } from "../../programs/runtime/mod.ts";
import type { MemberRef } from "../../base/store/mod.ts";
import { labelOf } from "../../members/teamfile/mod.ts";

/** Whether a member is running one of the turns that led to this call. */
export function isUpTheChain(caller: Caller, member: MemberRef): boolean {
  return callChain(caller).some((turn) => !turn.ended && turn.member.id === member.id);
}

/** Refuses a call that would come back to a member that waits for it, or that goes too deep. */
export function checkChain(caller: Caller, member: MemberRef): void {
  const members = [...callChain(caller).map((turn) => turn.member), member];
  if (isUpTheChain(caller, member)) {
    const across = members.some(({ team }) => team !== member.team) ? "cross-team " : "";
    throw new LmctlError("cycle", `${across}cycle detected (${nameChain(members)})`, {
      hint: `${member.alias} is already in this chain: put what you have to say in your reply`,
    });
  }
  const { maxCallDepth } = caller.runtime.settings;
  if (members.length > maxCallDepth) {
    throw new LmctlError(
      "cycle",
      `call chain longer than max_call_depth (${maxCallDepth}): ${nameChain(members)}`,
      { hint: "do the work in this turn, or raise max_call_depth in config.toml" },
    );
  }
}

/** `a.lmctl:Lead → b.lmctl:Coder`. */
export function nameChain(members: readonly MemberRef[]): string {
  return members.map(labelOf).join(" → ");
}
