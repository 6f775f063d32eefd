import {
  confirmGrants,
  findSetups,
  grantNotice,
  type NotableGrant,
  recordedGrant,
  recordGrant,
} from "../../members/access/mod.ts";
import { type Claim, claimMember, stoppingItsGits } from "../../turn/claim/mod.ts";
import { asError, LmctlError, onDisk } from "../../error.ts";
import {
  type Caller,
  isOperator,
  senderOf,
  type TimeLimits,
  type Watcher,
} from "../../programs/runtime/mod.ts";
import { recentTurns } from "../../base/store/mod.ts";
import {
  assertEditable,
  findForeign,
  findMember,
  foreignError,
  loadTeam,
  memoryFolder,
  resolveAddress,
  type TeamMember,
} from "../../members/teamfile/mod.ts";
import { firstMessage, runTurn, type TurnResult } from "../../turn/mod.ts";
import { forgetChangedFlags } from "./forget_flags.ts";

/** Room for a line's `sessionid`, `model` and `sessiondir`, besides the teamfile's own folder. */
const PAIRS_BYTES = 300;
const TURNS_SEARCHED = 20;

export interface SessionOptions extends TimeLimits {
  budgets?: readonly number[];
  waitMs?: number;
  watch?: Watcher;
}

/** How seeding one member went. With neither field, another seed got there first. */
export interface Seeded {
  member: TeamMember;
  outcome?: TurnResult;
  error?: LmctlError;
}

/** A team that is ready to be seeded. */
export interface SeedPlan {
  pending: TeamMember[];
  grants: NotableGrant[];
  /** Those grants, the set-ups that lmctl has just chosen and the flags that it forgot, in words. */
  notices: string[];
}

/** Finds who has no session, and confirms the team's grants if an operator asks. */
export function planSeed(
  caller: Caller,
  path: string,
  { aliases = [], grantsOnly }: { aliases?: readonly string[]; grantsOnly?: boolean },
): SeedPlan {
  const { store } = caller.runtime;
  const team = loadTeam(store, path);
  const chosen = aliases.length > 0
    ? aliases.map((alias) => findMember(team, alias))
    : team.members;
  const unseeded = [...new Set(chosen)].filter(({ line }) => line.provider && !line.sessionId);
  const pending = grantsOnly ? [] : unseeded;
  const written = pending.filter(({ local }) => !local).length;
  if (written > 0) assertEditable(path, written * (path.length + PAIRS_BYTES));
  const foreign = unseeded.length === 0 && findForeign(store, path, team.file.members);
  if (foreign) throw foreignError(path, foreign, caller.cwd);
  if (!isOperator(caller)) return { pending, grants: [], notices: [] };
  const memory = memoryFolder(path);
  // A sandbox can only be given a folder that exists.
  if (pending.length > 0) {
    onDisk(`create ${memory}`, () => Deno.mkdirSync(memory, { recursive: true }));
  }
  const [forgotten, grants] = store.transaction(() =>
    [forgetChangedFlags(store, team), confirmGrants(store, team)] as const
  );
  const setups = store.transaction(() => findSetups(caller.runtime, team, true));
  return { pending, grants, notices: [...grants.map(grantNotice), ...setups, ...forgotten] };
}

/** The session that an unseeded member last worked in. Saving a stale copy of the file drops ids. */
export function earlierSession(caller: Caller, { id, line }: TeamMember): string | undefined {
  const turn = recentTurns(caller.runtime.store, id, TURNS_SEARCHED)
    .find(({ state, sessionId }) => state === "ok" && sessionId);
  return turn?.provider === line.provider ? turn.sessionId ?? undefined : undefined;
}

/** Starts a member's first session. It never throws, so one failure costs the others nothing. */
export async function seedMember(
  caller: Caller,
  member: TeamMember,
  options: SessionOptions,
): Promise<Seeded> {
  try {
    using claim = await claimMember(caller, member, { kind: "seed", waitMs: Infinity });
    if (claim.member.line.sessionId) return { member: claim.member };
    return { member, outcome: await startSession(claim, options) };
  } catch (thrown) {
    return { member, error: asError(thrown) };
  }
}

/** Gives a member a fresh session. The old one stays in the teamfile until the new one exists. */
export async function refreshMember(
  caller: Caller,
  address: string,
  options: SessionOptions = {},
): Promise<{ member: TeamMember; outcome: TurnResult }> {
  const { member } = resolveAddress(caller, address);
  if (senderOf(caller)?.id === member.id) {
    throw new LmctlError("access_denied", `${member.alias} can't refresh itself`, {
      hint: "bring durable-memory/ up to date, then ask a teammate or the operator to do it",
    });
  }
  using claim = await claimMember(caller, member, { kind: "refresh", waitMs: options.waitMs });
  confirmNewProvider(caller, claim.member);
  return { member: claim.member, outcome: await startSession(claim, options) };
}

/** With `session=local`, an operator's `refresh` is how a member changes its provider. */
function confirmNewProvider(caller: Caller, member: TeamMember): void {
  const { store, warnings } = caller.runtime;
  const { provider } = member.line;
  const record = isOperator(caller) && member.local && recordedGrant(store, member.id);
  if (!record || record.provider === provider) return;
  recordGrant(store, member, { ...record, provider });
  warnings.add(`confirmed for ${member.alias}: provider=${provider} (was ${record.provider})`);
}

function startSession(claim: Claim, options: SessionOptions): Promise<TurnResult> {
  const request = { ...options, session: "new", text: firstMessage(claim) } as const;
  return stoppingItsGits(
    claim.caller,
    () => ({ ...options, turnId: claim.turnId }),
    () => runTurn(claim, request),
  );
}
