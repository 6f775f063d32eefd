import type { Status } from "../../team/observe/mod.ts";
import { isoTime } from "../../team/time.ts";
import { fullAddress, messageJson } from "../mail/message_view.ts";
import { relayJson } from "./relay_view.ts";

export function statusJson(status: Status): object {
  return {
    self: fullAddress(status.viewer),
    teams: status.teams.map(({ path, usedAt, members, problem = null }) => ({
      path,
      usedAt: isoTime(usedAt),
      problem,
      members: members.map(({ member: { alias }, state, errorKind, resetAt }) => (
        { alias, state, errorKind, resetAt: isoTime(resetAt) }
      )),
    })),
    turns: status.turns.map(({ id, parentId, member, sender, kind, since, pid }) => ({
      id,
      parentId,
      member: fullAddress(member),
      from: fullAddress(sender),
      kind,
      since: isoTime(since),
      pid,
    })),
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
  };
}
