import { LmctlError, reasonOf } from "../../team/error.ts";
import {
  changeStamp,
  lastKnownMember,
  mergeTurns,
  outsideTurns,
  type PastTurn,
  queuedSteering,
  recentTurnIds,
  storedTurns,
  streamingText,
} from "../../team/observe/mod.ts";
import type { MemberName } from "../../team/talk/mail/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { resolveAddress, type TeamMember } from "../../team/members/teamfile/mod.ts";
import { turnJson } from "../observe/turn_view.ts";
import type { Feed } from "./request.ts";
import { withWholePaths } from "./whole_paths.ts";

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
    const member = memberAt(caller, address);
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
    if (
      "line" in member && !reading &&
      (askedAt === 0 || typing && Date.now() - askedAt >= TERMINAL_MS)
    ) {
      [askedAt, reading] = [Date.now(), true];
      caller.runtime.track(outsideTurns(caller, member, { stored, limit: size })).then(
        (turns) => ({ turns, warning: null }),
        (thrown) => ({
          turns: [],
          warning: `Cannot read the provider's transcript: ${reasonOf(thrown)}`,
        }),
      ).then((found) => [outside, answers, reading] = [found, answers + 1, false]);
    }
    const turns = mergeTurns(stored, outside.turns, size).map((turn) =>
      turnView(caller, turn, member.team)
    );
    return {
      turns,
      more: latest.length > size || stored.length + outside.turns.length > size,
      warning: outside.warning,
      queued: queuedSteering(caller, member)
        .map(({ id, turnId, route, text }) => ({ id, turnId, route, text: clipped(text) })),
    };
  };
}

/** A turn goes on, and ends, even if its member's line is removed or broken meanwhile. */
function memberAt(caller: Caller, address: string): TeamMember | MemberName {
  try {
    return resolveAddress(caller, address).member;
  } catch (thrown) {
    const [, team, alias] = address.match(/^(.*):([^:]*)$/) ?? [];
    const known = thrown instanceof LmctlError && team && lastKnownMember(caller, team, alias);
    if (known) return known;
    throw thrown;
  }
}

function turnView(caller: Caller, turn: PastTurn, team: string): object {
  const { run, state, prompt, reply, stopped = false } = turn;
  const error = turn.error && { ...turn.error, message: withWholePaths(turn.error.message, team) };
  return {
    ...turnJson({ ...turn, error, prompt: clipped(prompt), reply: reply && clipped(reply) }),
    stopped,
    draft: run && state === "running" && streamingText(caller, run.id) || null,
  };
}

function clipped(text: string): string {
  if (text.length <= MOST_CHARS) return text;
  const [start, end] = [text.slice(0, MOST_CHARS / 2), text.slice(-MOST_CHARS / 2)];
  const gap = `[${text.length - MOST_CHARS} characters are left out here.]`;
  return `${start}\n${gap}\n${end}`.toWellFormed();
}
