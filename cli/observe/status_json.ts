import type {
  FlowStatus,
  Need,
  Status,
  TaskRunStatus,
  TurnStatus,
} from "../../team/observe/mod.ts";
import { isoTime } from "../../team/time.ts";
import { fullAddress, messageJson } from "../mail/message_view.ts";
import { limitsJson } from "./limit_view.ts";
import { relayJson } from "../serve/view.ts";

export function statusJson(status: Status): object {
  return {
    self: fullAddress(status.viewer),
    teams: status.teams.map(({ path, usedAt, members, problem = null }) => ({
      path,
      usedAt: isoTime(usedAt),
      problem,
      members: members.map(({ member: { alias }, resetAt, ...rest }) => (
        { alias, ...rest, resetAt: isoTime(resetAt) }
      )),
    })),
    taskRuns: status.taskRuns.map(taskRunJson),
    flows: status.flows.map(flowStatusJson),
    turns: status.turns.map(runningTurnJson),
    waits: status.waits.map(({ member, sender, since, pid }) => (
      { member: fullAddress(member), from: fullAddress(sender), since: isoTime(since), pid }
    )),
    lanes: status.lanes.map(({ sender, receiver, state, reason, messages }) => ({
      from: fullAddress(sender),
      to: fullAddress(receiver),
      state,
      reason,
      messages: messages.map(messageJson),
    })),
    relay: relayJson(status.relay),
    ...limitsJson(status),
  };
}

export function needJson(need: Need): object {
  return { ...need, since: isoTime(need.since) };
}

export function taskRunJson({ since, tasks, ...run }: TaskRunStatus): object {
  return {
    ...run,
    since: isoTime(since),
    tasks: tasks.map(({ session, ...task }) => ({ ...task, member: fullAddress(session) })),
  };
}

export function flowStatusJson({ since, activeAt, openSteps, ...flow }: FlowStatus): object {
  return {
    ...flow,
    since: isoTime(since),
    activeAt: isoTime(activeAt),
    openSteps: openSteps.map(({ failed: _, ...step }) => ({
      ...step,
      endedAt: isoTime(step.endedAt),
    })),
  };
}

export function runningTurnJson(turn: TurnStatus): object {
  const { id, parentId, member, sender, kind, since, pid, standIn } = turn;
  const [to, from] = [fullAddress(member), fullAddress(sender)];
  return { id, parentId, member: to, from, kind, since: isoTime(since), pid, standIn };
}
