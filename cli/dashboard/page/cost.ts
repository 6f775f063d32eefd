import { count, dollars } from "../../../team/words.ts";
import type { CostView } from "../shapes.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { compact, money, shortDay, turnsOf } from "./format.ts";
import { card, choices, empty } from "./parts.ts";
import { state } from "./state.ts";

const RANGES: [string, string][] = [["", "Today"], ["7", "7 days"], ["30", "30 days"]];

export function costTab(): Child {
  const { cost } = state.views;
  const range = choices("days", "Period", RANGES);
  if (!cost) return card("Cost", range);
  const { total } = cost;
  if (total.turns === 0) {
    return card(
      "Cost",
      range,
      empty("No turns in this period", "Each turn's cost is recorded as it runs."),
    );
  }
  const notes = [
    total.estimatedTurns > 0 && "~ and stripes mark a sum with estimates from list prices in it.",
    total.unknownTurns > 0 &&
    `The cost of ${count(total.unknownTurns, "turn")} is unknown, and not counted.`,
    "On a subscription, this is what the API would have charged.",
  ];
  return [
    card(
      "Cost",
      range,
      el("p.total", el("strong", money(total)), ` for ${count(total.turns, "turn")}`),
      chart(cost),
      el("footer.legend", notes.filter(Boolean).join(" ")),
    ),
    el("div.pair", table("Member", cost.members), table("Model", cost.models)),
  ];
}

function chart({ periods, unit }: CostView): Tag {
  const top = roundUp(Math.max(...periods.map(({ costUsd }) => costUsd ?? 0)) || 1);
  const every = Math.ceil(periods.length / 8);
  const columns = periods.map((period, i) => {
    const date = new Date(period.start);
    const when = unit === "hour" ? date.toTimeString().slice(0, 5) : shortDay(date);
    const title = `${when}: ${money(period)} for ${turnsOf(period)}`;
    const kind = period.costUsd === null
      ? "unknown"
      : period.estimatedTurns
      ? "estimated"
      : "known";
    const used = period.turns > 0;
    return h(
      "div.column",
      {
        key: period.start,
        attrs: { title, "aria-label": title, "role": "img", "tabindex": used && 0 },
      },
      used &&
        h(`i.${kind}`, { vars: { share: (period.costUsd ?? 0) / top } }, el("span", money(period))),
      i % every === 0 && el("time", when),
    );
  });
  const levels = [1, 0.5, 0].map((share) =>
    h("span.level", { vars: { share } }, dollars(top * share))
  );
  return el(`div.chart${periods.length <= 7 ? ".few" : ""}`, levels, columns);
}

/** The next figure up whose half is round too. */
function roundUp(usd: number): number {
  const unit = 10 ** Math.floor(Math.log10(usd));
  return unit * ([1, 2, 3, 4, 6, 8].find((n) => n * unit >= usd) ?? 10);
}

function table(by: string, rows: CostView["members"]): Tag {
  const most = Math.max(...rows.map(({ costUsd }) => costUsd ?? 0)) || 1;
  const body = rows.map((row) =>
    h(
      "tr",
      { key: row.name ?? "", vars: { share: (row.costUsd ?? 0) / most } },
      h("th", { attrs: { scope: "row" } }, row.name ?? "unknown"),
      [String(row.turns), compact(row.inputTokens), compact(row.outputTokens), money(row)].map((
        cell,
      ) => el("td", cell)),
    )
  );
  const head = el("tr", [by, "Turns", "Input", "Output", "Cost"].map((name) => el("th", name)));
  return card(`By ${by.toLowerCase()}`, null, el("table", el("thead", head), el("tbody", body)));
}
