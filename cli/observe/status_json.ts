import type { Status } from "../../team/observe/mod.ts";
import type { MemberRef, Store } from "../../team/store/mod.ts";
import { isoTime } from "../../team/time.ts";
import { fullAddress, messageJson } from "../mail/message_view.ts";
import { relayJson } from "../serve/status.ts";

export function statusJson(store: Store, status: Status, viewer?: MemberRef): object {
  const address = (id: number | null): string | null => fullAddress(store, id);
  return {
    self: address(viewer?.id ?? null),
    teams: status.teams.map(({ path, usedAt, members, problem = null }) => ({
      path,
      usedAt: isoTime(usedAt),
      problem,
      members: members.map(({ member, state, turn }) => ({
        alias: member.alias,
        state,
        errorKind: turn?.errorKind ?? null,
        resetAt: isoTime(turn?.resetAt),
      })),
    })),
    turns: status.turns.map(({ id, parentId, memberId, senderId, kind, startedAt, pid }) => ({
      id,
      parentId,
      member: address(memberId),
      from: address(senderId),
      kind,
      since: isoTime(startedAt),
      pid,
    })),
    waits: status.waits.map(({ memberId, senderId, since, pid }) => ({
      member: address(memberId),
      from: address(senderId),
      since: isoTime(since),
      pid,
    })),
    lanes: status.lanes.map(({ sender, receiver, state, reason, messages }) => ({
      from: address(sender.id),
      to: address(receiver.id),
      state,
      reason,
      messages: messages.map((message) => messageJson(store, message)),
    })),
    relay: relayJson(status.relay),
  };
}
