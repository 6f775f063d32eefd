/**
 * A confined check has no network, so a member with no `setup=` gets the one that `plan` would write.
 * It is chosen only on an operator's call, and kept in the grant, so no agent's files can change it.
 */
import { join, relative } from "node:path";
import { pairFor } from "../../../grammar/diagnostic.ts";
import type { Grant } from "../../base/policy/mod.ts";
import { type Store, worktreeAround } from "../../base/store/mod.ts";
import type { Runtime } from "../../programs/runtime/mod.ts";
import {
  type AddressedMember,
  projectCommands,
  type Team,
  type TeamMember,
} from "../teamfile/mod.ts";
import { grantsOfTeam, recordedGrant, recordGrant } from "./recorded_grant.ts";

/**
 * Chooses the set-up of each member that hasn't had one chosen, or `again` of all. Gives a notice
 * for each set-up that is new.
 */
export function findSetups({ store, settings }: Runtime, team: Team, again = false): string[] {
  if (!settings.sandbox) return [];
  const notices = team.members.flatMap((member) => {
    const grant = recordedGrant(store, member.id);
    if (!grant || grant.setup || (grant.foundSetup !== undefined && !again)) return [];
    const foundSetup = setupFor(store, { team, member }, grant.dir);
    recordGrant(store, member, { ...grant, foundSetup });
    return foundSetup && foundSetup !== grant.foundSetup ? [setupNotice(foundSetup)] : [];
  });
  return [...new Set(notices)];
}

/** The set-up for a line with none that works in `dir`. It is empty if there is to be none. */
export function setupFor(
  store: Store,
  { team, member: { line } }: AddressedMember,
  dir: string,
): string {
  const optsOut = [line, ...team.file.defaults].some((each) => pairFor(each, "setup"));
  return !line.provider || optsOut ? "" : projectCommands(inCheckout(store, dir)).setup ?? "";
}

export function setupNotice(setup: string): string {
  return `a check has no network, so a member with no setup= gets \`${setup}\`; ` +
    'for none, write setup="" and seed';
}

/** A grant with the set-up that applies. A line that nobody confirmed shares its teammates'. */
export function withFoundSetup(
  { store, settings }: Runtime,
  member: TeamMember,
  grant: Grant,
): Grant {
  if (!settings.sandbox || grant.setup) return grant;
  const own = recordedGrant(store, member.id);
  const sharesFolder = ({ dir }: Grant): boolean =>
    inCheckout(store, dir) === inCheckout(store, grant.dir);
  const from = own ?? grantsOfTeam(store, member.team)
    .find((other) => other.foundSetup && sharesFolder(other));
  return from?.foundSetup ? { ...grant, setup: from.foundSetup } : grant;
}

/** A worktree's files are an agent's, so the user's own are looked at. */
function inCheckout(store: Store, dir: string): string {
  const worktree = worktreeAround(store, dir);
  return worktree ? join(worktree.checkout, relative(worktree.path, dir)) : dir;
}
