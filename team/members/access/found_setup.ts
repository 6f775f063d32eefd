/**
 * A confined check has no network, so a member with no `setup=` gets the one that `plan` would write.
 * It is chosen only on an operator's call, and kept in the grant, so no agent's files can change it.
 */
import { join, relative } from "node:path";
import { pairFor } from "../../../grammar/diagnostic.ts";
import type { Grant } from "../../base/policy/mod.ts";
import { type Store, worktreeAround } from "../../base/store/mod.ts";
import type { Runtime } from "../../programs/runtime/mod.ts";
import { projectCommands, type Team, type TeamMember } from "../teamfile/mod.ts";
import { grantsOfTeam, recordedGrant, recordGrant } from "./recorded_grant.ts";

/**
 * Chooses the set-up of each member that hasn't had one chosen, or `again` of all. Gives a notice
 * for each set-up that is new.
 */
export function findSetups({ store, settings }: Runtime, team: Team, again = false): string[] {
  if (!settings.sandbox) return [];
  const byFolder = new Map<string, string>();
  const told = team.members.flatMap((member) => {
    const grant = recordedGrant(store, member.id);
    if (!grant || grant.setup || (grant.foundSetup !== undefined && !again)) return [];
    const folder = inCheckout(store, grant.dir);
    if (!byFolder.has(folder)) byFolder.set(folder, projectCommands(folder).setup ?? "");
    const foundSetup = wantsNone(team, member) ? "" : byFolder.get(folder);
    recordGrant(store, member, { ...grant, foundSetup });
    return foundSetup && foundSetup !== grant.foundSetup ? [{ member, foundSetup }] : [];
  });
  return [...Map.groupBy(told, ({ foundSetup }) => foundSetup)].map(([setup, members]) =>
    `with no setup=, the set-up for ${members.map(({ member }) => member.alias).join(", ")} is ` +
    `\`${setup}\`, since a check has no network; for none, write setup="" and seed`
  );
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

/** Whether an empty `setup=` applies to it. A pointer to another team runs nothing. */
function wantsNone({ file }: Team, { line }: TeamMember): boolean {
  return !line.provider || [line, ...file.defaults].some((each) => pairFor(each, "setup"));
}
