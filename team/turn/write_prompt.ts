import { TURN_KINDS } from "../turn_kinds.ts";
import { type LateNews, lateNews } from "./ask/mod.ts";
import { composePrompt } from "./messages/mod.ts";
import { type MessageRow, sessionHasMessage, uncollectedOutcomes } from "../base/store/mod.ts";
import { briefingRecord, briefingUpdate } from "./briefing.ts";
import { turnsOfOtherSessions } from "./other_sessions.ts";
import type { PreparedTurn, ReplySchema, TurnRequest } from "./request.ts";

/** The text of a turn, and what the member knows once it has read that. */
export interface Prompt {
  prompt: string;
  /** How many of the messages are new to the session. */
  count: number;
  /** What the member knows of its team. */
  briefing?: string;
  /** The messages whose outcome it is told of. */
  outcomeIds: number[];
  /** The late answers and steering that it is told of. */
  news?: LateNews;
}

export const CARRY_ON =
  "[lmctl] Your last turn was cut off before you had finished. Carry on with what " +
  "you were asked, which is above.";

/** Puts what lmctl has to say before a turn's messages, and leaves out those that the session holds. */
export function writePrompt(
  { claim, stored, session, loaded, conflicts }: PreparedTurn,
  { followUp, systemPrompt, schema }: TurnRequest,
  messages: readonly MessageRow[],
): Prompt {
  const { store } = claim.caller.runtime;
  const { member, kind } = claim;
  if (TURN_KINDS[kind].briefing) {
    const prompt = composePrompt(store, member, {
      notices: [],
      outcomes: [],
      messages,
      bare: true,
    });
    return { prompt, count: messages.length, briefing: briefingRecord(claim), outcomeIds: [] };
  }
  const unread = messages.filter(({ id }) => !session || !sessionHasMessage(store, id, session.id));
  const outcomes = uncollectedOutcomes(store, member.id);
  const news = lateNews(store, member.id);
  // A session with instructions of its own needs no team briefing until someone chats with it.
  const briefed = systemPrompt === undefined || Boolean(stored?.briefing);
  const notices = [
    briefed && briefingUpdate(claim, stored?.briefing ?? undefined),
    turnsOfOtherSessions(claim, messages),
    conflicts && `[lmctl] ${conflicts}`,
    ...news.notices,
    unread.length < messages.length && followUp === undefined && CARRY_ON,
  ];
  const closing = [followUp, schema && !loaded.provider.schema && askForJson(schema)];
  return {
    prompt: composePrompt(store, member, {
      notices: notices.filter((text) => typeof text === "string"),
      outcomes,
      messages: unread,
      closing: closing.filter(Boolean).join("\n\n"),
      bare: kind === "verdict",
    }),
    count: unread.length,
    briefing: briefed ? briefingRecord(claim) : undefined,
    outcomeIds: outcomes.map(({ id }) => id),
    news,
  };
}

function askForJson({ json }: ReplySchema): string {
  return "[lmctl] Reply with nothing but one JSON value that is valid against this JSON Schema:\n" +
    JSON.stringify(json);
}
