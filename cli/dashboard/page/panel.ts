import { formatDuration, localTime } from "../../../team/time.ts";
import { count } from "../../../team/words.ts";
import type { TranscriptTurn } from "../shapes.ts";
import { doing } from "./board.ts";
import { composer } from "./composer.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { elapsed, nameOf, price, teamOf } from "./format.ts";
import { dot, empty, gauge, log, notice, prose, toneOf, verbatim } from "./parts.ts";
import { linkTo, memberAt, state } from "./state.ts";

const MOST_TURNS = 1000;
const LIVE_STEPS = 8;
const LONG_PROMPT = 700;

/** One member: its transcript, and what can be done to it. */
export function panel(address: string): Tag {
  const member = memberAt(address);
  const name = nameOf(address);
  const close = { "href": linkTo({ member: "" }), "aria-label": "Close", "title": "Close (Esc)" };
  const runs = member &&
    ([member.provider, member.model].filter(Boolean).join(" · ") || "another team's Lead");
  return h(
    "aside.panel",
    { key: address, attrs: { "aria-label": name } },
    el(
      `header.is-${toneOf(member)}`,
      el(
        "div.line",
        member && dot(toneOf(member)),
        el("h2", name),
        el("span.doing", member && doing(member)),
        h("a.close", { attrs: close }, "×"),
      ),
      member && el("div.line", el("span.dim", runs), el("span.context", "Context", gauge(member))),
    ),
    notice("red", state.problems.transcript),
    notice("amber", state.views.transcript?.warning),
    notice(
      "amber",
      member?.hints.includes("refresh")
        ? "Its context is nearly full. Have it update durable-memory/, then refresh it."
        : null,
    ),
    transcript(address),
    composer(address),
  );
}

function transcript(address: string): Tag {
  const { turns, more } = state.views.transcript ?? {};
  const click = (): void => {
    state.turns = Math.min(MOST_TURNS, state.turns * 2);
    state.draw();
  };
  const help = memberAt(address)?.state === "unseeded"
    ? "It has no session. `lmctl seed` starts one."
    : "Send it a message below.";
  return log(
    address,
    "Transcript",
    more && state.turns < MOST_TURNS &&
      h("button.earlier", { on: { click } }, "Show earlier turns"),
    turns?.length === 0 && empty("No turns yet", help),
    turns?.map((turn) => turnView(turn, address)),
  );
}

function turnView(turn: TranscriptTurn, address: string): Tag {
  const { id, kind, from, startedAt, replyText } = turn;
  const teamfile = teamOf(address).replace(/.*\//, "");
  const sender = from?.replace(`${teamfile}:`, "") ?? "operator";
  // The heading already says who is asking.
  const naming = `[lmctl] Message from ${sender}:\n`;
  const prompt = turn.prompt.slice(turn.prompt.startsWith(naming) ? naming.length : 0);
  const briefing = kind === "seed" || kind === "refresh";
  const gist = briefing ? "A new session, with its briefing" : `${prompt.slice(0, 200)}…`;
  return h(
    "article.turn",
    { key: id ?? `${startedAt}`, attrs: { id: id !== null && `turn-${id}`, tabindex: -1 } },
    el(
      "div.line",
      el("b", sender),
      el("span.dim", `→ ${nameOf(address)}`),
      kind !== "chat" && el("span.kind", kind),
      el("time", startedAt && localTime(Date.parse(startedAt))),
    ),
    briefing || prompt.length > LONG_PROMPT
      ? el("details.prompt", el("summary", gist), verbatim(prompt))
      : prompt && el("div.prompt", verbatim(prompt)),
    steps(turn),
    replyText &&
      (briefing && replyText.length > LONG_PROMPT
        ? el("details.steps", el("summary", "Its reply"), verbatim(replyText))
        : el("div.reply", verbatim(replyText))),
    failure(turn),
    footer(turn),
  );
}

function failure({ errorKind, message }: TranscriptTurn): Child {
  if (!errorKind) return null;
  const limited = errorKind === "upstream_throttled";
  return el(
    limited ? "p.notice.amber" : "p.notice.red",
    el("b", limited ? "usage limit" : errorKind.replaceAll("_", " ")),
    message && prose(message),
  );
}

function steps({ events, replyText, state }: TranscriptTurn): Child {
  // A turn's last words are an event too, cut short.
  const items = events
    .filter(({ type, text }) =>
      type !== "text" || !replyText?.startsWith(text.replace(/.?…$/s, ""))
    )
    .map(({ at, type, text }) =>
      h(`li.${type}`, { key: at }, type !== "text" && type !== "tool" && el("b", `${type} `), text)
    );
  const live = state === "running" ? items.splice(-LIVE_STEPS) : [];
  const denied = events.filter(({ type }) => type === "denied").length;
  const label = count(items.length, live.length > 0 ? "earlier step" : "step");
  return [
    items.length > 0 &&
    el(
      "details.steps",
      el("summary", label, denied > 0 && el("b", `, ${denied} denied`)),
      el("ol", items),
    ),
    live.length > 0 && el("div.steps", el("ol", live)),
  ];
}

function footer({ state, startedAt, endedAt, model, usage, kind }: TranscriptTurn): Child {
  if (!startedAt) return null;
  if (state === "running") {
    return el("footer.is-working", dot("working"), `running ${elapsed(startedAt)}`);
  }
  const cost = price(usage);
  const facts = [
    endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
    model,
    kind !== "terminal" && (usage.costUsd === null ? `cost ${cost}` : cost),
  ];
  return el("footer", facts.filter(Boolean).join(" · "));
}
