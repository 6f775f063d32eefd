import type { TeamView } from "../shapes.ts";
import { el, type Tag } from "./dom.ts";
import { isOurs, money, nameOf, turnsOf } from "./format.ts";
import { toneOf } from "./parts.ts";
import { state } from "./state.ts";

/** The four figures that say whether a team can be left alone. */
export function summary({ members, ofFlow }: TeamView): Tag {
  const those = (...states: string[]): string[] =>
    members.filter((member) => states.includes(toneOf(member))).map(({ alias }) => alias);
  const stuck = (state.views.teams?.lanes ?? []).filter(({ state, from, to }) =>
    state !== "waiting" && state !== "delivering" && [from, to].some(isOurs)
  );
  const troubles = [
    ...those("failed").map((alias) => `${alias} failed`),
    ...stuck.map(({ to, state }) => `mail to ${nameOf(to)} ${state}`),
    ...members.filter(({ hints }) => hints.includes("refresh")).map((m) =>
      `${m.alias} nearly full`
    ),
    ...those("throttled").map((alias) => `${alias} at a usage limit`),
    ...(ofFlow ? [] : those("unseeded")).map((alias) => `${alias} unseeded`),
  ];
  const today = state.views.cost?.total;
  return el(
    "div.tiles",
    tally("Working", "working", those("working", "terminal")),
    tally("Waiting", "waiting", those("waiting")),
    tally("Needs you", "failed", troubles),
    tile("Spent today", today ? money(today) : "…", today ? turnsOf(today) : ""),
  );
}

function tile(label: string, figure: string, detail: string): Tag {
  return el("div.tile", el("span.label", label), el("strong", figure), el("span.detail", detail));
}

function tally(label: string, tone: string, names: readonly string[]): Tag {
  const detail = names.join(", ") || (tone === "failed" ? "All is well" : "Nobody");
  return {
    ...tile(label, String(names.length), detail),
    classes: `tile ${names.length > 0 ? `lit is-${tone}` : ""}`,
    attrs: { title: detail },
  };
}
