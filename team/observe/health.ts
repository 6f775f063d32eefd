import type { ErrorKind } from "../error.ts";
import { realPath } from "../platform/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import {
  messagesSince,
  prunedUntil,
  sessionRow,
  type Store,
  worktreeAround,
} from "../store/mod.ts";
import { labelOf, memberFolder, type TeamMember } from "../teamfile/mod.ts";
import { isoTime } from "../time.ts";
import { type RepositoryProgress, repositoryProgress } from "./repository.ts";
import { type MemberState, type Running, runningNow, stateOf } from "./state.ts";

/** One member in `health --json`. What isn't known is null. */
export interface MemberHealth {
  alias: string;
  state: MemberState["state"];
  waitingFor: string[];
  provider: string | null;
  model: string | null;
  sessionId: string | null;
  /** Answered in this session, the first briefing included. */
  messages: number | null;
  lastActivity: string | null;
  contextTokens: number | null;
  contextWindow: number | null;
  messagesSinceCommit: number | null;
  uncommittedFiles: number | null;
  /** How many commits of the user's checkout its worktree lacks. */
  commitsBehind: number | null;
  lastError: { errorKind: ErrorKind; message: string; resetAt: string | null } | null;
  hints: ("spinning?" | "refresh")[];
}

const SPINNING_MESSAGES = 10;
const NEARLY_FULL = 0.8;

/** The health of some members. It takes no member's lock and starts no provider. */
export async function healthOf(
  { runtime: { store } }: Caller,
  members: readonly TeamMember[],
): Promise<MemberHealth[]> {
  const folders = members.map(({ team, line }) => realPath(memberFolder(team, line)));
  const repositories = new Map(
    [...new Set(folders)].map((
      dir,
    ) => [dir, repositoryProgress(worktreeAround(store, dir) ?? dir)]),
  );
  const progress = await Promise.all(folders.map((dir) => repositories.get(dir)));
  const running = runningNow(store);
  return Promise.all(
    members.map((member, i) => memberHealth(store, member, { running, repository: progress[i] })),
  );
}

/** The health of the members of several teams. It runs no git, so it says nothing about commits. */
export function quickHealthOf(
  { runtime: { store } }: Caller,
  teams: readonly TeamMember[][],
): Promise<MemberHealth[][]> {
  const running = runningNow(store);
  return Promise.all(
    teams.map((members) =>
      Promise.all(members.map((member) => memberHealth(store, member, { running })))
    ),
  );
}

async function memberHealth(
  store: Store,
  member: TeamMember,
  { running, repository }: { running: Running; repository?: RepositoryProgress },
): Promise<MemberHealth> {
  const { provider, sessionId = null } = member.line;
  const { state, turn, waitingFor } = stateOf(store, running, member);
  const session = sessionId === null ? undefined : sessionRow(store, provider, sessionId);
  const model = session?.model ?? member.line.model ?? null;
  const contextTokens = session?.contextTokens ?? null;
  const contextWindow = session?.contextWindow ??
    (contextTokens === null || model === null ? null : await catalogWindow(model));
  const sinceCommit = repository && repository.committedAt >= prunedUntil(store, member)
    ? messagesSince(store, member.id, repository.committedAt)
    : null;

  const hints: MemberHealth["hints"] = [];
  if ((sinceCommit ?? 0) >= SPINNING_MESSAGES && repository?.uncommittedFiles) {
    hints.push("spinning?");
  }
  if (contextWindow && (contextTokens ?? 0) >= contextWindow * NEARLY_FULL) hints.push("refresh");
  return {
    alias: member.alias,
    state,
    waitingFor: waitingFor.map((other) =>
      other.team === member.team ? other.alias : labelOf(other)
    ),
    provider: provider || null,
    model,
    sessionId,
    messages: sessionId === null ? 0 : session?.messages ?? null,
    lastActivity: isoTime(turn?.endedAt ?? turn?.startedAt),
    contextTokens,
    contextWindow,
    messagesSinceCommit: sinceCommit,
    uncommittedFiles: repository?.uncommittedFiles ?? null,
    commitsBehind: repository?.commitsBehind ?? null,
    lastError: turn?.errorKind
      ? {
        errorKind: turn.errorKind,
        message: turn.errorMessage ?? "",
        resetAt: isoTime(turn.resetAt),
      }
      : null,
    hints,
  };
}

async function catalogWindow(model: string): Promise<number | null> {
  return (await import("../../providers/catalog.ts")).contextWindow(model) ?? null;
}
