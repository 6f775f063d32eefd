import { type Inbox, namesOf, type ThreadEntry } from "../../team/talk/inbox/mod.ts";
import type { Flag } from "../arguments.ts";
import { styled, type Text } from "../output/text.ts";

export const TEAM_FLAG: Flag = {
  short: "t",
  value: "TEAM",
  help: "A name, an id, the start of one, or a teamfile. Inside a turn, your own",
};

/** `[2026-04-19T09:00:01] writer op=o1 → editor` */
export function heading({ timestamp, from, from_op, to }: ThreadEntry["message"]): Text {
  const time = styled("dim", `[${inUtc(timestamp).slice(0, 19)}]`);
  const op = from_op ? ` op=${from_op.replace(/\s+/g, " ")}` : "";
  return [time, " ", styled("bold", from), op, " → ", to.join(", ")];
}

/** Every line is indented, so that none can pass for the heading of another message. */
export function body({ content }: ThreadEntry["message"], indent: string): Text {
  return content.replace(/\r?\n$/, "").split(/\r?\n/).map((line) => indent + line).join("\n");
}

/** An inbox without its thread, for `--json`. */
export function inboxJson(inbox: Inbox): object {
  const { id, name, createdAt, messages, teamfile } = inbox;
  return { id, name, members: namesOf(inbox), createdAt, messageCount: messages, teamfile };
}

/** A heading shows no offset, so an imported time that has one is converted. */
function inUtc(timestamp: string): string {
  const at = /[+-]\d\d:?\d\d$/.test(timestamp) ? Date.parse(timestamp) : NaN;
  return Number.isNaN(at) ? timestamp : new Date(at).toISOString();
}
