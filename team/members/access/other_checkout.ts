import { dirname } from "node:path";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  type AddressedMember,
  findForeign,
  foreignError,
  memberFolder,
  teamOfSession,
} from "../teamfile/mod.ts";

/** Refuses a member of a copied teamfile whose line still leads to the checkout it came from. */
export function refuseOtherCheckout(caller: Caller, { team, member }: AddressedMember): void {
  if (member.madeFrom) return refuseOtherCheckout(caller, { team, member: member.madeFrom });
  const { store } = caller.runtime;
  const { line, local } = member;
  const isAtHome = local || !line.sessionId ||
    memberFolder(team.path, line) === dirname(team.path) ||
    teamOfSession(store, line) === team.path;
  const foreign = isAtHome ? undefined : findForeign(store, team.path, team.file.members);
  if (foreign?.folders.has(line)) throw foreignError(team.path, foreign, caller.cwd);
}
