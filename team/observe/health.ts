import { blockingError } from "../../grammar/blocking_error.ts";
import type { Teamfile } from "../../grammar/teamfile.ts";
import { asError, type ErrorKind } from "../error.ts";
import { realPath } from "../base/platform/mod.ts";
import type { Ask, Caller } from "../programs/runtime/mod.ts";
import {
  lastSideActivity,
  messagesSince,
  prunedUntil,
  sessionRow,
  type Store,
  type TaskState,
} from "../base/store/mod.ts";
import { labelOf, memberFolder, readTeamfile, type TeamMember } from "../members/teamfile/mod.ts";
import { isoTime } from "../time.ts";
import { type RepositoryProgress, repositoryProgress } from "./repository.ts";
import { liveTaskRuns, type TaskRunStatus, tasksOnLine } from "./runs.ts";
import {
  type MemberState,
  type Running,
  runningNow,
  standingFor,
  stateOf,
  wasStopped,
} from "./state.ts";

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
  /** Whether its last turn ended because a person stopped it. */
  stopped: boolean;
  /** Who ran its latest turn in its place, during a usage limit. */
  standIn: string | null;
  /** The error in its line that keeps it from running. */
  problem: string | null;
  /** Its open questions and approvals, with those of its tasks. */
  asks: Ask[];
  /** The tasks that run on its line, each in a session of its own. */
  tasks: { id: string; state: TaskState }[];
  hints: ("spinning?" | "refresh")[];
}

const SPINNING_MESSAGES = 10;
const NEARLY_FULL = 0.8;

/** The health of some members. It takes no member's lock and starts no provider. */
export async function healthOf(
  caller: Caller,
  lines: readonly TeamMember[],
): Promise<MemberHealth[]> {
  const { store } = caller.runtime;
  const members = lines.map((line) => standingFor(caller, line));
  const folders = members.map(({ team, line }) => realPath(memberFolder(team, line)));
  const repositories = new Map(
    [...new Set(folders)].map((
      dir,
    ) => [dir, repositoryProgress(store, dir)]),
  );
  const progress = await Promise.all(folders.map((dir) => repositories.get(dir)));
  const now = surroundingsNow(store);
  return Promise.all(
    lines.map((line, i) => memberHealth(caller, line, { ...now, repository: progress[i] })),
  );
}

/** The health of the members of several teams. It runs no git, so it says nothing about commits. */
export function quickHealthOf(
  caller: Caller,
  teams: readonly TeamMember[][],
): Promise<MemberHealth[][]> {
  const { store } = caller.runtime;
  const now = surroundingsNow(store);
  return Promise.all(
    teams.map((members) => Promise.all(members.map((member) => memberHealth(caller, member, now)))),
  );
}

interface Surroundings {
  running: Running;
  taskRuns: TaskRunStatus[];
  /** The teamfiles that were read so far, so that none is read once for each member. */
  files: Map<string, Teamfile>;
  repository?: RepositoryProgress;
}

function surroundingsNow(store: Store): Surroundings {
  return { running: runningNow(store), taskRuns: liveTaskRuns(store), files: new Map() };
}

async function memberHealth(
  caller: Caller,
  line: TeamMember,
  { running, taskRuns, files, repository }: Surroundings,
): Promise<MemberHealth> {
  const { store } = caller.runtime;
  const member = standingFor(caller, line);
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

  const activeAt = Math.max(
    turn?.endedAt ?? turn?.startedAt ?? 0,
    lastSideActivity(store, member.id) ?? 0,
  );

  const hints: MemberHealth["hints"] = [];
  if ((sinceCommit ?? 0) >= SPINNING_MESSAGES && repository?.uncommittedFiles) {
    hints.push("spinning?");
  }
  if (contextWindow && (contextTokens ?? 0) >= contextWindow * NEARLY_FULL) hints.push("refresh");
  return {
    alias: line.alias,
    state,
    waitingFor: waitingFor.map((other) =>
      other.team === member.team ? other.alias : labelOf(other)
    ),
    provider: provider || null,
    model,
    sessionId,
    messages: sessionId === null ? 0 : session?.messages ?? null,
    lastActivity: isoTime(activeAt || null),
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
    stopped: turn !== undefined && wasStopped(store, turn),
    standIn: turn?.standIn ?? null,
    problem: problemOf(line, files),
    asks: running.asks.filter((ask) =>
      ask.team === member.team && `${ask.member}/`.startsWith(`${member.alias}/`)
    ),
    tasks: tasksOnLine(taskRuns, member.id),
    hints,
  };
}

function problemOf({ team, line }: TeamMember, files: Map<string, Teamfile>): string | null {
  try {
    const file = files.get(team) ?? readTeamfile(team);
    files.set(team, file);
    return blockingError(file, line)?.message ?? null;
  } catch (thrown) {
    return asError(thrown).message;
  }
}

async function catalogWindow(model: string): Promise<number | null> {
  return (await import("../../providers/catalog.ts")).contextWindow(model) ?? null;
}
