import type { TranscriptEntry } from "../../providers/contract.ts";
import { recordedGrant } from "../members/access/mod.ts";
import type { ErrorKind } from "../error.ts";
import type { MemberName, TurnReply } from "../talk/mail/mod.ts";
import { childEnv, realPath } from "../base/platform/mod.ts";
import { loadProvider, redactor } from "../programs/process/mod.ts";
import { type Caller, queryProvider } from "../programs/runtime/mod.ts";
import { accountEnv } from "../base/settings/mod.ts";
import {
  eventsOfTurn,
  memberById,
  prunedUntil,
  recentTurns,
  recentTurnsOfLine,
  sessionRow,
  Store,
  type TurnEvent,
  type TurnKind,
  type TurnRow,
  turnTexts,
} from "../base/store/mod.ts";
import { memberFolder, type TeamMember } from "../members/teamfile/mod.ts";
import { currentTurn, wasStopped } from "./state.ts";

/** A turn as `tail` shows it. One made in the provider's own interface has no `run`. */
export interface PastTurn {
  run?: TurnRun;
  kind: TurnKind;
  state: TurnRow["state"];
  sender?: MemberName;
  /** The alias of the session that it ran in, such as `Coder/t1`, if lmctl ran it. */
  session?: string;
  /** Whether it ended because a person stopped it. */
  stopped?: boolean;
  /** Who ran it in the member's place, during a usage limit. */
  standIn?: string | null;
  startedAt: number | null;
  prompt: string;
  events: (TurnEvent & { id: number })[];
  reply: string | null;
  error?: { kind: ErrorKind; message: string };
}

/** What lmctl knows of a turn because it ran it. */
interface TurnRun extends Pick<TurnReply, "model" | "usage"> {
  id: number;
  startedAt: number;
  endedAt: number | null;
}

/** Some providers stamp their rows in whole seconds. */
const STAMP_SLACK_MS = 1000;

/** A member's latest turns that lmctl ran, oldest first. */
export function storedTurns(
  { runtime: { store } }: Caller,
  member: MemberName,
  limit: number,
): PastTurn[] {
  return recentTurns(store, member.id, limit).reverse().map((row) => pastTurn(store, row));
}

/** The same, with the turns of the tasks and reviews that ran on the member's line. */
export function tailTurns(
  { runtime: { store } }: Caller,
  member: MemberName,
  limit: number,
): PastTurn[] {
  return recentTurnsOfLine(store, member.id, limit).reverse().map((row) => pastTurn(store, row));
}

/** The ids of a member's latest turns, latest first. */
export function recentTurnIds(caller: Caller, member: MemberName, limit: number): number[] {
  return recentTurns(caller.runtime.store, member.id, limit).map(({ id }) => id);
}

/** The latest turns that only the provider's transcript has, given the latest that lmctl ran. */
export async function outsideTurns(
  caller: Caller,
  member: TeamMember,
  { stored, limit }: { stored: readonly PastTurn[]; limit: number },
): Promise<PastTurn[]> {
  const { provider: name, sessionId: id } = member.line;
  if (id === undefined) return [];
  const loaded = await loadProvider(name);
  if (!loaded.provider.transcript) return [];
  const dir = realPath(memberFolder(member.team, member.line));
  const session = { id, dir, memo: sessionRow(caller.runtime.store, name, id)?.memo ?? undefined };
  const own = stored.filter((turn) => turn.session === member.alias);
  const ran = own.flatMap(({ run, kind }) => run && kind !== "terminal" ? [run] : []);
  // Where turns were pruned, there is no telling which of the transcript's were lmctl's own.
  const horizon = Math.max(
    stored.length < limit ? 0 : stored[0].startedAt ?? 0,
    prunedUntil(caller.runtime.store, member) + 1,
  );
  const isOutside = ({ at }: TranscriptEntry): boolean =>
    at === undefined ? ran.length === 0 : at >= horizon &&
      !ran.some((run) => at >= run.startedAt - STAMP_SLACK_MS && at <= (run.endedAt ?? Infinity));

  const account = recordedGrant(caller.runtime.store, member.madeFrom?.id ?? member.id)?.account;
  return queryProvider(caller, { loaded, dir, account }, async (host) => {
    const redact = redactor(childEnv(accountEnv(caller.runtime.settings, account)));
    const turns: PastTurn[] = [];
    let open: PastTurn | undefined;
    for await (const entry of loaded.provider.transcript?.(session, host) ?? []) {
      if (entry.role === "assistant" && open) open.reply = redact(entry.text);
      if (entry.role === "assistant") continue;
      const said = {
        startedAt: entry.at ?? null,
        prompt: redact(entry.text),
        events: [],
        reply: null,
      };
      open = isOutside(entry) ? { kind: "terminal", state: "ok", ...said } : undefined;
      if (open && turns.push(open) > limit) turns.shift();
    }
    return turns;
  });
}

/** Both kinds as one history. A terminal session is left out if the transcript has its turns. */
export function mergeTurns(stored: PastTurn[], outside: PastTurn[], limit: number): PastTurn[] {
  const isInTranscript = ({ run, kind }: PastTurn): boolean =>
    run !== undefined && kind === "terminal" &&
    outside.some(({ startedAt }) => (startedAt ?? 0) >= run.startedAt);
  return [...outside, ...stored.filter((turn) => !isInTranscript(turn))]
    .sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0)).slice(-limit);
}

function pastTurn(store: Store, stored: TurnRow): PastTurn {
  const row = currentTurn(store, stored);
  return {
    run: runOf(row),
    kind: row.kind,
    state: row.state,
    sender: row.senderId === null ? undefined : memberById(store, row.senderId),
    session: memberById(store, row.memberId).alias,
    stopped: wasStopped(store, row),
    standIn: row.standIn,
    startedAt: row.startedAt,
    ...turnTexts(store, row.id),
    events: eventsOfTurn(store, row.id),
    error: row.errorKind ? { kind: row.errorKind, message: row.errorMessage ?? "" } : undefined,
  };
}

function runOf(row: TurnRow): TurnRun {
  const { id, startedAt, endedAt, model, costUsd, costEstimated } = row;
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = row;
  const tokens = { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens };
  const usage = { ...tokens, costUsd, costEstimated: costEstimated === 1 };
  return { id, startedAt, endedAt, model, usage };
}
