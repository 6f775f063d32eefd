/** How a member is, in a word, a colour and a gauge. */
import type { VNode } from "preact";
import { localTime } from "../../../../team/time.ts";
import type { MemberView } from "../../shapes.ts";
import { ago, classes, compact, elapsed, memberOfSession, spaced } from "../format.ts";
import { asksOf } from "../needs/kinds.ts";
import { Meter } from "../parts/marks.tsx";
import { hasTurn, memberAt } from "../store.ts";

const AT_WORK = ["working", "waiting", "checking", "reviewing", "terminal"];

export interface Condition {
  /** The state that gives it its colour. */
  tone: string;
  words: string;
}

export function conditionOf(address: string): Condition {
  const member = memberAt(address);
  if (member) {
    const { tone, words } = conditionOfListed(member);
    return { tone, words: member.standIn ? `${member.standIn} stands in · ${words}` : words };
  }
  if (memberOfSession(address) !== address) {
    if (asksOf(address).length > 0) return { tone: "waiting", words: "waiting for you" };
    const tone = hasTurn(address) ? "working" : "idle";
    return { tone, words: tone };
  }
  return hasTurn(address)
    ? { tone: "working", words: "working, but no longer listed" }
    : { tone: "idle", words: "no longer listed" };
}

export function isAtWork(address: string): boolean {
  return hasTurn(address) || AT_WORK.includes(memberAt(address)?.state ?? "");
}

/** How full a member's context is. */
export function Gauge({ member }: { member: MemberView }): VNode {
  const { alias, contextTokens, contextWindow, hints } = member;
  if (contextTokens === null || !contextWindow) {
    const title = contextTokens === null ? "The provider doesn't tell" : "The window isn't known";
    return (
      <span class="gauge" title={title}>
        <span class="figure">{compact(contextTokens)}</span>
      </span>
    );
  }
  const percent = Math.round(100 * contextTokens / contextWindow);
  return (
    <span
      class={classes("gauge", hints.includes("refresh") && "full")}
      role="meter"
      aria-label={`${alias}'s context`}
      aria-valuenow={Math.min(percent, 100)}
      title={`${compact(contextTokens)} of ${compact(contextWindow)} tokens`}
    >
      <Meter share={percent / 100} />
      <span class="figure">{percent}%</span>
    </span>
  );
}

function conditionOfListed(member: MemberView): Condition {
  const { state, waitingFor, lastActivity, lastError, tasks } = member;
  const is = (words: string, tone: string = state): Condition => ({ tone, words });
  const time = lastActivity ? elapsed(lastActivity) : "";
  if (state === "waiting" && member.asks.some(({ waiting }) => waiting)) {
    return is("waiting for you");
  }
  if (state === "terminal") return is("in a terminal");
  if (state === "waiting" && waitingFor.length > 0) {
    return is(`waiting for ${waitingFor.join(", ")}`);
  }
  if (state === "working" || state === "checking" || state === "reviewing") {
    return is(`${state} ${time}`, "working");
  }
  if (tasks.length > 0) return conditionOfTasks(member);
  if (asksOf(member.address).some((ask) => ask.member !== member.alias)) {
    return is("a task waits for you", "waiting");
  }
  if (member.problem) return is("its line has an error", "failed");
  if (state === "unseeded") return is("unseeded");
  // Neither a usage limit nor Stop is a failure of the member's.
  if (lastError?.resetAt) {
    return is(`usage limit until ${localTime(Date.parse(lastError.resetAt))}`, "throttled");
  }
  if (lastError?.errorKind === "upstream_throttled") return is("usage limit", "throttled");
  if (state === "waiting") return is("waiting");
  if (member.stopped) return is("stopped", "idle");
  if (state === "failed") return is(`failed: ${spaced(lastError?.errorKind ?? "")}`);
  return is(lastActivity ? `idle · ${ago(lastActivity)}` : "idle");
}

/** A member whose own session is free waits only if every one of its tasks does. */
function conditionOfTasks({ alias, tasks, asks }: MemberView): Condition {
  const allWait = tasks.every(({ id, state }) =>
    state === "waiting" ||
    asks.some(({ member, waiting }) => waiting && member === `${alias}/${id}`)
  );
  const ids = tasks.map(({ id }) => id).join(", ");
  return allWait
    ? { tone: "waiting", words: `waiting on task ${ids}` }
    : { tone: "working", words: `on task ${ids}` };
}
