import { memberById, messageName, type MessageRow, type Store } from "../../team/store/mod.ts";
import { labelOf } from "../../team/teamfile/mod.ts";
import { isoTime } from "../../team/time.ts";
import { ago, headings, stateText } from "../observe/state.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";
import { fit, table } from "../output/layout.ts";

/** A sender or receiver, for a person. */
export function nameOf(store: Store, memberId: number | null): string {
  return memberId === null ? "operator" : labelOf(memberById(store, memberId));
}

/** A sender or receiver, for a program: an address that works from any folder. */
export function fullAddress(store: Store, memberId: number | null): string | null {
  const member = memberId === null ? undefined : memberById(store, memberId);
  return member ? `${member.team}:${member.alias}` : null;
}

export function messageJson(store: Store, message: MessageRow): object {
  return {
    id: message.id,
    message_id: messageName(message.id),
    from: fullAddress(store, message.senderId),
    to: fullAddress(store, message.receiverId),
    state: message.state,
    replyTo: message.replyTo === null ? null : messageName(message.replyTo),
    attempts: message.attempts,
    hops: message.hops,
    createdAt: isoTime(message.createdAt),
    errorKind: message.errorKind,
    error: message.errorMessage,
    preview: message.preview,
  };
}

/** Prints a list of messages, or `empty` if there are none. */
export function printMessages(
  channel: Channel,
  messages: readonly MessageRow[],
  { store, json, empty }: { store: Store; json: boolean; empty: string },
): void {
  if (json) return printJson(channel, { messages: messages.map((m) => messageJson(store, m)) });
  if (messages.length === 0) return channel.out(empty);
  const ends = messages.flatMap(({ senderId, receiverId }) => [senderId ?? receiverId, receiverId]);
  const oneTeam = new Set(ends.map((id) => memberById(store, id).team)).size === 1;
  const name = (id: number | null): string =>
    oneTeam && id !== null ? memberById(store, id).alias : nameOf(store, id);
  const rows = messages.map(({ id, state, senderId, receiverId, createdAt, preview }) => [
    messageName(id),
    stateText(state),
    `${name(senderId)} → ${name(receiverId)}`,
    ago(createdAt),
    fit(preview, 200),
  ]);
  const lines = table([headings("ID", "STATE", "LANE", "SENT", "TEXT"), ...rows]);
  printLines(
    channel,
    channel.interactive ? lines.map((line) => fit(line, channel.columns)) : lines,
  );
}
