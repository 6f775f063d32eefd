/** What a turn says when a member's line no longer fits its session or its folder. */
import type { Claim } from "./claim/mod.ts";
import { LmctlError } from "../error.ts";
import { shortPath } from "../base/platform/mod.ts";
import { recordedMoves } from "../base/store/mod.ts";
import { addressOf, movedFolder, saveLocalSession } from "../members/teamfile/mod.ts";
import { command } from "../words.ts";

/** A session that is kept in the store can't be deleted from the line, so `refresh` is the way. */
export function refuseChangedProvider({ caller, member }: Claim): void {
  const before = member.madeFrom ? undefined : member.local?.session?.provider;
  if (before === undefined || before === member.line.provider) return;
  throw new LmctlError(
    "session_not_found",
    `${member.alias}'s session is on ${before}, but its provider is now ${member.line.provider}`,
    { hint: `run ${command("refresh", addressOf(member, caller.cwd))} to start a new one` },
  );
}

/** Tells, once, that a session kept in the store goes on with another model. */
export function changedModelNotice({ caller, member }: Claim): string | undefined {
  const { written, session } = member.local ?? {};
  if (member.madeFrom || !written || !session || written.model === session.model) return undefined;
  saveLocalSession(caller.runtime.store, member.id, { ...session, model: written.model });
  const before = session.model ?? session.observedModel;
  if (before === member.line.model) return undefined;
  const [was, now] = [before, member.line.model].map((model) => model ?? "the provider's choice");
  return `${member.alias}'s model is now ${now} (was ${was}), in the same session: ` +
    `${command("refresh", addressOf(member, caller.cwd))} starts a new one`;
}

/** The next step for a `sessiondir` that is missing because the team's folder has moved. */
export function staleFolderHint({ caller, member }: Claim, folder: string): string | undefined {
  const now = movedFolder(folder, recordedMoves(caller.runtime.store, member.team));
  const fix = command("lint", "--fix", shortPath(member.team, caller.cwd));
  return now && `it has moved to ${now}: ${fix} writes that into the teamfile`;
}
