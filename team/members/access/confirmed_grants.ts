import { dirname, resolve } from "node:path";
import { standInText } from "../../../grammar/account_values.ts";
import { LmctlError } from "../../error.ts";
import { expandHome, isWithin, realPath, shortPath } from "../../base/platform/mod.ts";
import {
  cappedBy,
  type Grant,
  mayReadInstructions,
  mayRunCommand,
  widenings,
} from "../../base/policy/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import {
  markTeamGranted,
  memberById,
  recordedMoves,
  sessionRow,
  type Store,
} from "../../base/store/mod.ts";
import {
  type AddressedMember,
  memberFolder,
  memoryFolder,
  movedFolder,
  realExposeItem,
  type Team,
  type TeamMember,
  whyNotExposed,
} from "../teamfile/mod.ts";
import { command, excerpt } from "../../words.ts";
import { findSetups, setupFor, setupNotice, withFoundSetup } from "./found_setup.ts";
import { grantNotice, type NotableGrant, openings } from "./grant_notices.ts";
import { refuseOtherCheckout } from "./other_checkout.ts";
import {
  grantOfCaller,
  grantsOfTeam,
  type RecordedGrant,
  recordedGrant,
  recordGrant,
} from "./recorded_grant.ts";

/** What a line has only once an operator has seen it. */
const NOTHING_NAMED = {
  unconfined: undefined,
  expose: undefined,
  check: undefined,
  setup: undefined,
  copy: undefined,
  account: undefined,
  mcp: undefined,
  fallback: undefined,
  instructions: undefined,
};

/** Records a team's grants as its file has them now. Only an operator's call may lead here. */
export function confirmGrants(store: Store, team: Team): NotableGrant[] {
  return store.transaction(() => {
    const isFirstUse = markTeamGranted(store, team.path);
    const known = confirmedCommands(store, team.path);
    return team.members.flatMap((member) => {
      const grant = grantAskedBy(member);
      const before = recordedGrant(store, member.id);
      const newCommands = (["check", "setup"] as const)
        .filter((key) => !isFirstUse && grant[key] && !known.includes(grant[key]))
        .map((key) => `${key}="${grant[key]}"`);
      const grew = before ? widenings(grant, before) : newCommands;
      recordGrant(store, member, {
        ...grant,
        rounds: member.line.rounds,
        foundSetup: grant.setup ? undefined : before?.foundSetup,
      });
      const { access, expose, unconfined } = grant;
      const notable = access === "full" || grew.length > 0 || openings(grant).length > 0;
      const opens = { ...expose && { expose }, ...unconfined && { unconfined } };
      return notable ? [{ alias: member.alias, access, grew, ...opens }] : [];
    });
  });
}

/**
 * Records a team's grants if this is an operator's first use of it. The operator is told what they
 * open, and of a set-up that lmctl chose: through `tell`, or else when the command ends.
 */
export function noteUse(caller: Caller, team: Team, tell?: (notice: string) => void): void {
  const { runtime } = caller;
  const { store, warnings } = runtime;
  if (!isOperator(caller)) return;
  const notices = store.transaction(() => {
    const isFirstUse = markTeamGranted(store, team.path);
    if (isFirstUse) confirmGrants(store, team);
    return [...isFirstUse ? openingNotices(store, team) : [], ...findSetups(runtime, team)];
  });
  for (const notice of notices) tell ? tell(notice) : warnings.add(notice);
}

/** A line for each member whose confirmed grant opens the sandbox. */
export function openingNotices(store: Store, team: Team): string[] {
  return team.members.flatMap(({ id, alias }) => {
    const grant = recordedGrant(store, id);
    return grant && openings(grant).length > 0 ? [grantNotice({ ...grant, alias, grew: [] })] : [];
  });
}

/** The grant for a turn. `recorded` is false if it only rests on who is calling. */
export function grantFor(
  caller: Caller,
  target: AddressedMember,
): { grant: Grant; recorded: boolean } {
  const { store } = caller.runtime;
  const { member } = target;
  if (member.madeFrom) {
    const { grant, recorded } = grantFor(caller, { ...target, member: member.madeFrom });
    if (standInText(member.line) !== standInText(member.madeFrom.line)) {
      return { grant: standInGrant(member, grant), recorded };
    }
    const { dir, worktree } = grantAskedBy(member);
    // The team's memory is in the user's checkout, which a task or a review must leave alone.
    return { grant: { ...grant, dir, worktree, memory: undefined }, recorded };
  }
  refuseOtherCheckout(caller, target);
  noteUse(caller, target.team);
  const asked = grantAskedBy(member);
  refuseExposed(member, asked);
  const stored = recordedGrant(store, member.id) ?? grantOfSession(store, member);
  const record = stored && stored.dir !== asked.dir
    ? withMovedFolder(store, member, stored)
    : stored;
  if (!record && !isOperator(caller)) {
    const grant = lentGrant(caller, target, asked);
    return { grant: withFoundSetup(caller.runtime, member, grant), recorded: false };
  }
  // A line that is new since the operator last confirmed the team may be a member's writing.
  const grew = widenings(
    asked,
    record ?? { ...asked, access: "edit", allow: [], dir: dirname(member.team), ...NOTHING_NAMED },
  );
  if (grew.length > 0) throw unconfirmed(caller, target, grew);
  const narrowed = { ...asked, rounds: stored?.rounds, foundSetup: stored?.foundSetup };
  if (record && JSON.stringify(narrowed) !== JSON.stringify(stored)) {
    recordGrant(store, member, narrowed);
  }
  return { grant: withFoundSetup(caller.runtime, member, asked), recorded: record !== undefined };
}

/** The grant that a line would get at its team's first use. Nothing is recorded. */
export function grantBeforeUse({ runtime }: Caller, target: AddressedMember): Grant {
  const { member } = target;
  const asked = grantAskedBy(member);
  refuseExposed(member, asked);
  if (asked.setup || !runtime.settings.sandbox) return asked;
  const setup = setupFor(runtime.store, target, asked.dir) || undefined;
  if (setup) runtime.warnings.add(setupNotice(setup));
  return { ...asked, setup };
}

/** As much of what an unconfirmed line asks for as the member that calls it has itself. */
function lentGrant(caller: Caller, target: AddressedMember, asked: Grant): Grant {
  const { member } = target;
  const { store, settings } = caller.runtime;
  const limit = grantOfCaller(caller);
  for (const command of [asked.check, asked.setup]) {
    if (command) refuseUnknownCheck(caller, member.team, command);
  }
  const grant = cappedBy(asked, limit);
  const isConfined = settings.sandbox && limit?.access !== "full";
  const seesFolder = [limit?.dir, limit?.memory].some((own) => own && isWithin(asked.dir, own));
  // A set-up gets the network and registries' credentials, so a check can't be made one.
  const isSetup = grantsOfTeam(store, member.team)
    .some(({ setup }) => setup === asked.setup);
  const beyond = [
    asked.account && asked.account !== limit?.account && `account=${asked.account}`,
    !mayReadInstructions(grant, limit) && `instructions=${asked.instructions}`,
    isConfined && !seesFolder && `sessiondir=${asked.dir}`,
    isConfined && asked.setup && !isSetup && `setup="${asked.setup}"`,
  ].flatMap((words) => words || []);
  if (beyond.length > 0) throw unconfirmed(caller, target, beyond);
  return grant;
}

/** Refuses a command that neither an operator gave nor the calling member may run itself. */
export function refuseUnknownCheck(
  caller: Caller,
  team: string | undefined,
  command: string,
): void {
  if (isOperator(caller)) return;
  const { runtime: { store }, turn, onBehalfOf } = caller;
  const grant = grantOfCaller(caller);
  const teams = [team, (onBehalfOf ?? turn?.member)?.team].filter((path) => path !== undefined);
  const given = [...caller.givenChecks ?? [], ...teams.flatMap((t) => confirmedCommands(store, t))];
  if (given.includes(command) || (grant && mayRunCommand(grant, command))) return;
  throw new LmctlError("access_denied", `You may not have lmctl run \`${excerpt(command, 200)}\``, {
    hint: "name a check that the operator gave, or one plain command that your allow= covers",
  });
}

/** The checks and set-ups that an operator has confirmed for a team. */
export function confirmedCommands(store: Store, team: string): string[] {
  return grantsOfTeam(store, team).flatMap(({ check, setup }) => [check ?? [], setup ?? []].flat());
}

/** Refuses a line that no operator has confirmed, since a member may have written it. */
export function refuseUnconfirmed(caller: Caller, target: AddressedMember): Grant {
  const { grant, recorded } = grantFor(caller, target);
  if (recorded) return grant;
  const { alias } = target.member;
  throw new LmctlError("access_denied", `${alias}'s line is new since the team was confirmed`, {
    hint: `if it is meant, a person confirms it with ${confirmCommand(caller, target.team)}`,
  });
}

/** The command that confirms a team's grants at no cost. A plain `seed` would start what is unseeded. */
export function confirmCommand({ cwd }: Caller, { path, members }: Team): string {
  const isSeeded = members.every(({ line }) => !line.provider || line.sessionId);
  return command("seed", shortPath(path, cwd), ...isSeeded ? [] : ["--grants-only"]);
}

function unconfirmed(
  caller: Caller,
  { team, member }: AddressedMember,
  grew: string[],
): LmctlError {
  return new LmctlError(
    "access_denied",
    `${member.alias}'s line asks for more than was confirmed: ${grew.join(", ")}`,
    { hint: `if that is meant, a person confirms it with ${confirmCommand(caller, team)}` },
  );
}

/** Lint refuses these too, but a team can be used without it, and a link can change afterwards. */
function refuseExposed({ alias }: TeamMember, { expose = [] }: Grant): void {
  for (const item of expose) {
    const why = whyNotExposed(item);
    if (!why) continue;
    throw new LmctlError("access_denied", `${alias} can't have expose=${item}: ${why}`, {
      hint: "name only the file or folder that the command needs",
    });
  }
}

/** A stand-in has its member's grant, on a provider and an account that the grant lists. */
function standInGrant({ alias, line }: TeamMember, grant: Grant): Grant {
  const who = standInText(line);
  if (!grant.fallback?.includes(who)) {
    throw new LmctlError("access_denied", `${alias} can't run: fallback=${who} isn't confirmed`);
  }
  return { ...grant, provider: line.provider, account: line.account };
}

/** An operator may have confirmed a stale `sessiondir` after a move, before it was mended. */
function withMovedFolder(store: Store, { team }: TeamMember, grant: Grant): Grant {
  return { ...grant, dir: movedFolder(grant.dir, recordedMoves(store, team)) ?? grant.dir };
}

/** A second line with a teammate's session is that teammate still, and has its grant. */
function grantOfSession(store: Store, { team, line }: TeamMember): RecordedGrant | undefined {
  const id = line.sessionId && sessionRow(store, line.provider, line.sessionId)?.memberId;
  return id && memberById(store, id).team === team ? recordedGrant(store, id) : undefined;
}

/** The grant that a member's line asks for. */
export function grantAskedBy({ team, line }: TeamMember): Grant {
  return {
    access: line.access ?? "edit",
    allow: line.allow,
    unconfined: line.unconfined.length > 0 ? line.unconfined : undefined,
    expose: line.expose.length > 0
      ? line.expose.map((text) => realExposeItem(team, text))
      : undefined,
    provider: line.provider,
    dir: realPath(memberFolder(team, line)),
    memory: realPath(memoryFolder(team)),
    worktree: line.worktree,
    budget: line.budget,
    check: line.check,
    reviewer: line.reviewer,
    protect: line.protect.length > 0 ? line.protect : undefined,
    setup: line.setup,
    copy: line.copy.length > 0 ? line.copy : undefined,
    account: line.account,
    mcp: line.mcp.length > 0 ? line.mcp : undefined,
    fallback: line.fallback.length > 0 ? line.fallback.map(standInText) : undefined,
    instructions: line.instructions &&
      realPath(resolve(dirname(team), expandHome(line.instructions))),
  };
}
