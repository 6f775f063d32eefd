import { reasonOf } from "../../team/error.ts";
import {
  changeStamp,
  mergeTurns,
  outsideTurns,
  type PastTurn,
  recentTurnIds,
  storedTurns,
  streamingText,
} from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { turnJson } from "../observe/turn_view.ts";
import type { Feed } from "./request.ts";

/** The whole view is sent again at each step of a turn, so no one text may be huge. */
const MOST_CHARS = 100_000;
const MOST_ADDED = 60;
const TERMINAL_MS = 3000;

/** A member's latest turns as `tail` has them, those typed in the provider's interface too. */
export function transcriptReader(caller: Caller, address: string, limit: number): Feed {
  let outside: { turns: PastTurn[]; warning: string | null } = { turns: [], warning: null };
  let [askedAt, answers, reading, typing] = [0, 0, false, false];
  let oldest: number | undefined;
  let seen: string | undefined;

  return () => {
    const now = `${changeStamp(caller)} ${answers}`;
    if (now === seen && !typing) return undefined;
    seen = undefined;
    const { member } = resolveAddress(caller, address);
    // New turns don't push out the oldest one shown, which someone may be reading.
    const latest = recentTurnIds(caller, member, limit + MOST_ADDED);
    oldest ??= latest.slice(0, limit).at(-1);
    const size = Math.max(limit, latest.filter((id) => id >= (oldest ?? 0)).length);
    const stored = storedTurns(caller, member, size);
    seen = now;
    // A provider's transcript can be large: it is read once, and again only for a terminal's sake.
    typing = stored.some(({ run, kind, state }) =>
      kind === "terminal" && (state === "running" || (run?.endedAt ?? 0) > askedAt)
    );
    if (!reading && (askedAt === 0 || typing && Date.now() - askedAt >= TERMINAL_MS)) {
      [askedAt, reading] = [Date.now(), true];
      caller.runtime.track(outsideTurns(caller, member, { stored, limit: size })).then(
        (turns) => ({ turns, warning: null }),
        (thrown) => ({
          turns: [],
          warning: `Cannot read the provider's transcript: ${reasonOf(thrown)}`,
        }),
      ).then((found) => [outside, answers, reading] = [found, answers + 1, false]);
    }
    const turns = mergeTurns(stored, outside.turns, size).map((turn) => turnView(caller, turn));
    return {
      turns,
      more: latest.length > size || stored.length + outside.turns.length > size,
      warning: outside.warning,
    };
  };
}

function turnView(caller: Caller, turn: PastTurn): object {
  const { run, state, prompt, reply, stopped = false } = turn;
  return {
    ...turnJson({ ...turn, prompt: clipped(prompt), reply: reply && clipped(reply) }),
    stopped,
    draft: run && state === "running" && streamingText(caller, run.id) || null,
  };
}

function clipped(text: string): string {
  if (text.length <= MOST_CHARS) return text;
  return `${
    text.slice(0, MOST_CHARS).toWellFormed()
  }\n[Cut short here. \`lmctl tail --json\` has more.]`;
}
