/** The members and the timeline, as one table: a row for each member, and a bar for each turn. */
import { formatDuration, localTime } from "../../../team/time.ts";
import { count } from "../../../team/words.ts";
import type { MemberView, TeamView } from "../shapes.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { ago, elapsed, nameOf } from "./format.ts";
import { card, choices, dot, empty, gauge, toneOf } from "./parts.ts";
import { type Scale, scaleOf, shareOf, ticksOf, type Timed, timed } from "./scale.ts";
import { FIRST_TURNS, go, linkTo, memberAt, present, state } from "./state.ts";

interface Chart {
  scale: Scale;
  turns: Timed[];
  /** The address in each row. */
  rows: string[];
}

const SPANS: [string, string][] = [["", "Latest"], ["900000", "15m"], ["3600000", "1h"], [
  "21600000",
  "6h",
], ["86400000", "24h"]];
const DENSE_FROM = 11;
/** With this many calls, their arrows would hide the bars. */
const CROWDED_FROM = 60;

export function board(team: TeamView): Tag {
  if (team.members.length === 0) {
    return card("Members", null, empty("This team has no members", "Add one with `lmctl hire`."));
  }
  const now = present();
  const all = (state.views.timeline?.turns ?? []).map((span) => timed(span, now));
  const scale = scaleOf(all, now, Number(state.place.span));
  const turns = all.filter(({ end }) => end >= scale.from);
  const addresses = [
    ...team.members.map(({ address }) => address),
    ...turns.map((t) => t.member ?? ""),
  ];
  const chart = { scale, turns, rows: [...new Set(addresses)] };
  const ticks = (labelled: boolean): Tag[] =>
    ticksOf(scale).filter(({ at }) => shareOf(scale, at) < 0.985).map(({ at, label }) =>
      h("span.tick", { key: at, vars: { x: shareOf(scale, at) } }, labelled && label)
    );
  const cut = state.views.timeline?.more && turns.length === all.length;
  return card(
    "Members",
    choices("span", "Time shown", SPANS),
    h(
      `div.board${chart.rows.length >= DENSE_FROM ? ".dense" : ""}`,
      { vars: { letters: Math.max(...chart.rows.map((address) => nameOf(address).length)) } },
      el("div.axis", el("span", "Member"), el("span", "Context"), el("div.track", ticks(true))),
      el(
        turns.filter(({ from }) => from).length >= CROWDED_FROM ? "div.rows.crowded" : "div.rows",
        el("div.grid", ticks(false)),
        chart.rows.map((address) => row(address, chart)),
      ),
    ),
    el(
      "footer.legend",
      [["running", "running"], ["ok", "done"], ["error", "failed"], ["held", "waiting"], [
        "call",
        "delegation",
      ]]
        .map(([kind, text]) => el("span", el(`i.key.${kind}`), text)),
      el(
        "span.extent",
        `${cut ? "the latest " : ""}${count(turns.length, "turn")}`,
        turns.length > 0 && ` since ${localTime(Math.min(...turns.map(({ start }) => start)))}`,
      ),
    ),
  );
}

/** What a member is doing, in a few words. */
export function doing({ state, waitingFor, lastActivity, lastError }: MemberView): string {
  if (state === "waiting") return `waiting for ${waitingFor.join(", ")}`;
  if (state === "working") return `working ${lastActivity ? elapsed(lastActivity) : ""}`;
  if (state === "terminal") return "in a terminal";
  if (state === "unseeded") return "unseeded";
  if (lastError?.resetAt) return `usage limit until ${localTime(Date.parse(lastError.resetAt))}`;
  if (lastError?.errorKind === "upstream_throttled") return "usage limit";
  if (state === "failed") return `failed: ${lastError?.errorKind.replaceAll("_", " ")}`;
  return lastActivity ? `idle · ${ago(lastActivity)}` : "idle";
}

function row(address: string, chart: Chart): Tag {
  const member = memberAt(address);
  const selected = state.place.member === address;
  const tone = toneOf(member);
  const words = member ? doing(member) : "no longer listed";
  const attrs = {
    "href": member && linkTo({ member: address }),
    "aria-current": selected && "true",
    "title": `${nameOf(address)}: ${words}`,
  };
  const own = chart.turns.filter((turn) => turn.member === address);
  return h(
    `div.row.is-${tone}${selected ? ".selected" : ""}`,
    { key: address },
    h(
      "a.who",
      { attrs },
      dot(tone),
      el("b", nameOf(address)),
      el("span.doing", words),
    ),
    member ? gauge(member) : el("span.gauge"),
    el("div.track", own.map((turn, i) => [call(turn, chart), bar(turn, chart, own.length - i)])),
  );
}

/** `depth` is how far back in the member's transcript the turn lies. */
function bar(turn: Timed, { scale, turns }: Chart, depth: number): Tag {
  const [x, right] = [shareOf(scale, turn.start), shareOf(scale, turn.end)];
  const shown = { from: Math.max(turn.start, scale.from), to: turn.end + 1 };
  const waits = turns.filter(({ parentId, awaited }) => parentId === turn.id && awaited).map(
    (child) => {
      const x = shareOf(shown, child.start);
      return h("i.held", { key: child.id, vars: { x, w: shareOf(shown, child.end) - x } });
    },
  );
  const facts = [
    turn.kind,
    localTime(turn.start),
    formatDuration(turn.end - turn.start),
    turn.errorKind,
  ];
  const heading = `${nameOf(turn.from)} → ${nameOf(turn.member)}`;
  const title = `${heading} (${facts.filter(Boolean).join(", ")})\n${turn.preview}`;
  const click = (): void => {
    state.sought = turn.id;
    state.turns = Math.max(FIRST_TURNS, depth + 5);
    go({ member: turn.member ?? "" });
    state.draw();
  };
  // The keyboard reaches the same turns through the transcript, without hundreds of tab stops.
  const attrs = { title, "aria-label": heading, "tabindex": -1 };
  return h(`button.bar.${turn.errorKind === "upstream_throttled" ? "throttled" : turn.state}`, {
    key: turn.id,
    vars: { x, w: right - x },
    attrs,
    on: { click },
  }, waits);
}

/** An arrow from the sender's row to the start of a turn. */
function call(turn: Timed, { scale, rows }: Chart): Child {
  const from = rows.indexOf(turn.from ?? "");
  const distance = rows.indexOf(turn.member ?? "") - from;
  if (from < 0 || distance === 0 || turn.start < scale.from) return null;
  return h(`i.arrow.${distance > 0 ? "down" : "up"}.${turn.state}.by-${turn.kind}`, {
    key: turn.id,
    vars: { x: shareOf(scale, turn.start), rows: Math.abs(distance) },
  });
}
