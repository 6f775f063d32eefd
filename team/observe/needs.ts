/** What needs a person: the one list behind `report`, `status` and the dashboard. */
import { basename, dirname } from "node:path";
import { asError } from "../error.ts";
import { lostMessages, type MessageSummary } from "../talk/mail/mod.ts";
import { mayExist } from "../base/platform/mod.ts";
import type { Ask, Caller } from "../programs/runtime/mod.ts";
import {
  countTasks,
  dismissedKeys,
  kindOfWork,
  lastSpentAt,
  Store,
  taskRunOf,
  teamsUsedSince,
  teamsWithTasks,
  type TurnRow,
} from "../base/store/mod.ts";
import { loadTeam, type Team, type TeamMember, typedPath } from "../members/teamfile/mod.ts";
import { localDay } from "../time.ts";
import { commandLine, count, dollars, excerpt } from "../words.ts";
import { TURN_KINDS } from "../turn_kinds.ts";
import { capsOf, type CapSum, capText } from "./cap_sums.ts";
import { deliverCommand, headOfLane, type LaneStatus, laneStatuses } from "./lanes.ts";
import {
  CAUSE_CHARS,
  causeIn,
  kindOfFailure,
  type Need,
  NEED_KINDS,
  type NeedScope,
} from "./need.ts";
import { flowNeeds, taskNeeds } from "./run_needs.ts";
import { askingTasks, flowsSince } from "./runs.ts";
import { isStop, type Running, runningNow, stateOf, wasStopped } from "./state.ts";

/** Everything that waits for a person, the most urgent first. It runs no program. */
export function needsYou(caller: Caller, scope: NeedScope): Need[] {
  const { store } = caller.runtime;
  const running = runningNow(store);
  const teams = teamsUsedSince(store, scope.since).map(({ path }) => path).filter(mayExist);
  const lost = lostMessages(store).map(lostMessageNeed);
  // A turn whose message was left undelivered is told of once, with the command that delivers it.
  const isLost = (need: Need): boolean =>
    need.kind === "turn" && need.errorKind === "upstream_throttled" &&
    lost.some(({ team, member }) => team === need.team && member === need.member);
  const all = [
    ...running.asks.map(askNeed),
    ...teamsWithTasks(store).flatMap((team) =>
      mayExist(team) ? taskNeeds(store, team, scope) : lostTeamfileNeed(store, team, scope)
    ),
    ...flowsSince(store, scope.since).flatMap((flow) => flowNeeds(store, flow, scope)),
    ...teams.flatMap((team) => teamNeeds(caller, team, { ...scope, running })),
    ...laneStatuses(store, running).flatMap(laneNeed),
    ...lost,
    ...settingsNeed(caller),
  ].filter((need) => !isLost(need));
  const caps = capsOf(caller.runtime).filter((cap) => !all.some((need) => tellsOf(need, cap)));
  all.push(...caps.flatMap((cap) => capNeed(store, cap)));
  const dismissed = dismissedKeys(store);
  for (const ask of running.asks) if (holdsWorkUp(store, ask)) dismissed.delete(ask.id);
  const urgency = ({ kind }: Need): number => NEED_KINDS.indexOf(kind);
  return [...new Map(all.map((need) => [need.id, need])).values()]
    .filter(({ id, team }) =>
      !dismissed.has(id) && (scope.team === undefined || team === scope.team)
    )
    .sort((a, b) => urgency(a) - urgency(b) || a.since - b.since);
}

/** Whether a member or a task waits for the answer. Such a request can't be dismissed. */
export function holdsWorkUp(store: Store, { kind, waiting, team, member }: Ask): boolean {
  return kind === "approval" || waiting ||
    askingTasks(store, team).some(({ session }) => session?.alias === member);
}

function askNeed({ id, kind, team, member, text, since, choices }: Ask): Need {
  const isQuestion = kind === "question";
  const offered = choices.length > 0 ? ` (${choices.join(" / ")})` : "";
  const cause = excerpt(`${text}${offered}`.replace(/\s+/g, " "), CAUSE_CHARS);
  return {
    id,
    kind,
    team,
    headline: `${member} ${isQuestion ? "asks" : "needs approval"}`,
    cause,
    errorKind: null,
    since: Date.parse(since),
    // A line has no room for every command, and nobody should approve one that they saw a part of.
    commands: isQuestion
      ? [commandLine("answer", id, "TEXT")]
      : [commandLine("asks"), commandLine("approve", id), commandLine("deny", id)],
    member,
    ask: id,
  };
}

function teamNeeds(caller: Caller, path: string, scope: NeedScope & { running: Running }): Need[] {
  const { store } = caller.runtime;
  let team: Team;
  try {
    team = loadTeam(store, path);
  } catch (thrown) {
    return [teamfileNeed(path, asError(thrown).message, scope)];
  }
  const error = team.file.diagnostics.find(({ severity }) => severity === "error");
  return [
    ...error ? [teamfileNeed(path, error.message, scope)] : [],
    ...team.members.flatMap((member) => {
      const { state, turn } = stateOf(store, scope.running, member);
      const failed = turn?.state === "error" && state !== "waiting" && isUnhandled(store, turn);
      const isRecent = failed && (turn.endedAt ?? turn.startedAt) >= scope.since;
      return isRecent ? turnNeed(member, turn, scope) : [];
    }),
  ];
}

/** A failure in a task, an op, a review or a lane is told of as that work's, and a stop not at all. */
function isUnhandled(store: Store, turn: TurnRow): boolean {
  return turn.taskId === null && !wasStopped(store, turn) &&
    !TURN_KINDS[kindOfWork(store, turn)].reportedElsewhere;
}

function turnNeed(member: TeamMember, turn: TurnRow, scope: NeedScope): Need {
  const { errorKind } = turn;
  const file = typedPath(member.team, scope);
  const address = `${file}:${member.alias}`;
  const again = !member.line.sessionId
    ? ["seed", file]
    : errorKind === "session_not_found" || turn.errorCause === "context_full"
    ? ["refresh", address]
    : ["chat", address, "TEXT"];
  return {
    id: `turn:${turn.id}`,
    kind: kindOfFailure(errorKind, "turn"),
    team: member.team,
    headline: `${member.alias}'s turn failed`,
    cause: causeIn(turn.errorMessage),
    errorKind,
    since: turn.endedAt ?? turn.startedAt,
    commands: [commandLine("tail", address), commandLine(...again)],
    member: member.alias,
  };
}

function teamfileNeed(team: string, problem: string, scope: NeedScope): Need {
  return {
    id: `teamfile:${team}:${problem}`,
    kind: "teamfile",
    team,
    headline: `${basename(team)} has an error`,
    cause: causeIn(problem),
    errorKind: "invalid",
    since: changedAt(team),
    commands: [commandLine("lint", typedPath(team, scope))],
  };
}

/** `git clean` may take a teamfile. If its whole folder is gone, the person is done with the team. */
function lostTeamfileNeed(store: Store, team: string, scope: NeedScope): Need[] {
  const { landed: _landed, dropped: _dropped, unchanged: _unchanged, ...open } = countTasks(
    store,
    team,
  );
  const left = Object.values(open).reduce((sum, n) => sum + n, 0);
  if (left === 0 || !mayExist(dirname(team))) return [];
  const run = taskRunOf(store, team);
  return [{
    id: `teamfile:${team}:gone:${run?.startedAt}`,
    kind: "teamfile",
    team,
    headline: `${basename(team)} is gone, with ${count(left, "task")} left`,
    cause: "nothing is lost: put it back with the same aliases, and run its tasks again",
    errorKind: "invalid",
    since: run?.endedAt ?? run?.startedAt ?? 0,
    commands: [commandLine("task", "run", "--team", typedPath(team, scope))],
  }];
}

function laneNeed(lane: LaneStatus): Need[] {
  const { sender, receiver, state, reason } = lane;
  if (state === "delivering" || state === "waiting") return [];
  const first = headOfLane(lane);
  if (state !== "undeliverable" && isStop(first)) return [];
  const deliver = deliverCommand(lane);
  return [{
    id: `mail:${first.name}:${state}:${first.attempts}`,
    kind: "mail",
    team: receiver.team,
    headline: `Mail from ${sender.alias} to ${receiver.alias} ${
      state === "failed" ? "failed" : `is ${state}`
    }`,
    cause: causeIn(reason),
    errorKind: first.errorKind,
    since: first.createdAt,
    commands: [
      ...deliver ? [deliver] : [],
      commandLine("mail", "cancel", first.name),
    ],
    member: receiver.alias,
    message: first.name,
  }];
}

function lostMessageNeed({ name, receiver, error, errorKind, createdAt }: MessageSummary): Need {
  return {
    id: `mail:${name}:lost`,
    kind: "mail",
    team: receiver.team,
    headline: `A message to ${receiver.alias} was never delivered`,
    cause: causeIn(error),
    errorKind,
    since: createdAt,
    commands: [commandLine("mail", "deliver", name), commandLine("mail", "cancel", name)],
    member: receiver.alias,
    message: name,
  };
}

/** Only a process that outlasts an edit can have this, since any other refuses to start. */
function settingsNeed({ runtime: { liveSettings: { path, problem } } }: Caller): Need[] {
  if (!problem) return [];
  return [{
    id: `settings:${changedAt(path)}`,
    kind: "settings",
    team: null,
    headline: `${basename(path)} has an error`,
    cause: causeIn(`${problem.explanation}; the earlier settings stay in force`),
    errorKind: "invalid",
    since: changedAt(path),
    commands: [],
  }];
}

/** A cap that some work has run into today is already told of, with that work. */
function tellsOf({ kind, team, since, cause }: Need, cap: CapSum): boolean {
  return kind === "cap" && localDay(since) === localDay(Date.now()) &&
    (cap.team ?? team) === team && cause.includes(dollars(cap.capUsd));
}

/** A daily cap that is used up refuses new work before it has a turn that could fail. */
function capNeed(store: Store, cap: CapSum): Need[] {
  const { what, team = null, member, capUsd, spentUsd } = cap;
  if (what === "--budget" || spentUsd === 0 || spentUsd < capUsd) return [];
  return [{
    id: `cap:${localDay(Date.now())}:${team}:${member}:${capUsd}`,
    kind: "cap",
    team,
    headline: "A cap is reached",
    cause: `${capText(cap)}; it starts again at midnight, or when it is raised`,
    errorKind: "budget_exceeded",
    since: lastSpentAt(store, { team, member }) ?? new Date().setHours(0, 0, 0, 0),
    commands: [commandLine("cost")],
    member,
  }];
}

function changedAt(path: string): number {
  try {
    return Deno.statSync(path).mtime?.getTime() ?? 0;
  } catch {
    return 0;
  }
}
