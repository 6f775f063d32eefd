/** Tells a session what was done in its member's name while another session did the work. */
import { TURN_KINDS } from "../turn_kinds.ts";
import type { Claim } from "./claim/mod.ts";
import {
  eventsOfTurn,
  type MessageRow,
  messagesOfTurn,
  messageText,
  recentTurns,
  sessionKeptTurn,
  Store,
  type TurnEvent,
  type TurnRow,
  turnTexts,
} from "../base/store/mod.ts";
import { localTime } from "../time.ts";
import { excerpt } from "../words.ts";

const TURNS_SEARCHED = 60;
const TURNS_QUOTED = 8;
const TEXT_CHARS = 3000;
const STEPS_QUOTED = 120;

/** The events that are told, each with its label. */
const LABELS: Partial<Record<TurnEvent["type"], string>> = {
  text: "Said",
  tool: "Called",
  steered: "Was also told",
  asked: "Asked the person",
  ask_closed: "Heard back",
};

/**
 * For a stand-in, that is the member's latest turns, the one that was cut off among them. For the
 * member, it is its stand-ins' turns. For a task's fresh session, it is the turns of the old one.
 */
export function turnsOfOtherSessions(
  { caller, member, kind, turnId }: Claim,
  current: readonly MessageRow[],
): string | undefined {
  if (member.line.fallback.length === 0 && kind !== "task") return undefined;
  const { store } = caller.runtime;
  const { sessionId } = member.line;
  const recent = recentTurns(store, member.id, TURNS_SEARCHED).filter((turn) =>
    turn.id !== turnId &&
    TURN_KINDS[turn.kind].work
  );
  // A turn that met a limit has told the session all this too, if the session kept its message.
  const lastOwn = recent.findIndex(({ id, sessionId: ranIn, state, errorKind }) =>
    ranIn === sessionId &&
    (state === "ok" || (errorKind === "upstream_throttled" && sessionKeptTurn(store, id, ranIn)))
  );
  // After a `refresh`, the member is meant to start without its old session's turns.
  const missed = recent.slice(0, lastOwn < 0 ? undefined : lastOwn).filter((turn) =>
    turn.sessionId !== sessionId && (member.standIn || turn.standIn || kind === "task")
  );
  const described = missed.map((turn) => describeTurn(store, turn, current)).filter(Boolean);
  const why = member.standIn
    ? `You stand in for ${member.alias}, whose provider can't go on for now.`
    : `Another session worked as ${member.alias} in your place.`;
  if (described.length === 0) return member.standIn && !sessionId ? `[lmctl] ${why}` : undefined;
  return `[lmctl] ${why} What was done is in the files, and needn't be done again. These are the ` +
    `latest turns, oldest first:\n${described.slice(0, TURNS_QUOTED).reverse().join("\n")}`;
}

/** It is empty for a try that met the limit before it did anything. */
function describeTurn(store: Store, turn: TurnRow, current: readonly MessageRow[]): string {
  const { reply } = turnTexts(store, turn.id);
  const events = eventsOfTurn(store, turn.id).filter(({ text }) => text !== reply);
  // What the turn was told still binds the work, however long ago that was.
  const steps = events.flatMap(({ type, text }, index) => {
    const label = LABELS[type];
    const isOld = (type === "text" || type === "tool") && index < events.length - STEPS_QUOTED;
    return label && !isOld ? [quoted(label, text)] : [];
  });
  if (reply === null && steps.length === 0) return "";
  const asked = messagesOfTurn(store, turn.id).filter((id) => !current.some((m) => m.id === id));
  return [
    `- At ${localTime(turn.startedAt)}, on ${turn.standIn ?? turn.provider}:`,
    ...asked.map((id) => quoted("Was asked", messageText(store, id))),
    ...steps,
    reply === null ? "  It was cut off there." : quoted("Replied", reply),
  ].join("\n");
}

function quoted(label: string, text: string): string {
  return `  ${label}: ${excerpt(text, TEXT_CHARS).replaceAll("\n", "\n    ")}`;
}
