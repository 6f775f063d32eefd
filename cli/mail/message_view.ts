import type { MemberName, MessageSummary } from "../../team/talk/mail/mod.ts";
import { labelOf } from "../../team/members/teamfile/mod.ts";
import { isoTime } from "../../team/time.ts";
import { ago, headings, stateText } from "../output/cells.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";
import { fit, table } from "../output/layout.ts";

/** A sender or receiver, for a person. */
export function nameOf(member?: MemberName): string {
  return member ? labelOf(member) : "operator";
}

/** A sender or receiver, for a program: an address that works from any folder. */
export function fullAddress(member?: MemberName): string | null {
  return member ? `${member.team}:${member.alias}` : null;
}

export function messageJson(message: MessageSummary): object {
  return {
    id: message.id,
    message_id: message.name,
    from: fullAddress(message.sender),
    to: fullAddress(message.receiver),
    state: message.state,
    replyTo: message.replyTo,
    attempts: message.attempts,
    hops: message.hops,
    createdAt: isoTime(message.createdAt),
    errorKind: message.errorKind,
    error: message.error,
    preview: message.preview,
  };
}

/** Prints a list of messages, or `empty` if there are none. */
export function printMessages(
  channel: Channel,
  messages: readonly MessageSummary[],
  { json, empty }: { json: boolean; empty: string },
): void {
  if (json) return printJson(channel, { messages: messages.map(messageJson) });
  if (messages.length === 0) return channel.out(empty);
  const ends = messages.flatMap(({ sender, receiver }) => [sender ?? receiver, receiver]);
  const oneTeam = new Set(ends.map(({ team }) => team)).size === 1;
  const shown = (member?: MemberName): string => oneTeam && member ? member.alias : nameOf(member);
  const rows = messages.map(({ name, state, sender, receiver, createdAt, preview }) => [
    name,
    stateText(state),
    `${shown(sender)} → ${shown(receiver)}`,
    ago(createdAt),
    fit(preview, 200),
  ]);
  const lines = table([headings("ID", "STATE", "LANE", "SENT", "TEXT"), ...rows]);
  printLines(
    channel,
    channel.interactive ? lines.map((line) => fit(line, channel.columns)) : lines,
  );
}
