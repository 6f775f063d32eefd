import type { ComponentChild, VNode } from "preact";
import { count, price } from "../../../../team/words.ts";
import type { CostView } from "../../shapes.ts";
import { compact, money } from "../format.ts";
import { kept } from "../kept.ts";
import { Card, Choices, Empty, type Option, ShowAll } from "../parts/layout.tsx";
import { Prose } from "../parts/marks.tsx";
import { state } from "../store.ts";
import { CapsAndLimits } from "./caps.tsx";
import { Chart } from "./chart.tsx";

const RANGES: Option[] = [["", "Today"], ["7", "7 days"], ["30", "30 days"]];
/** A table starts with so many of its dearest rows. */
const FIRST_ROWS = 12;

export function CostTab(): VNode {
  const { cost } = state.views;
  const hasTurns = cost && cost.total.turns > 0;
  return (
    <>
      <Card title="Cost" aside={<Choices part="days" label="Period" options={RANGES} />}>
        {cost && !hasTurns && (
          <Empty title="No turns in this period" help="Each turn's cost is recorded as it runs." />
        )}
        {hasTurns && <Total cost={cost} />}
      </Card>
      <CapsAndLimits />
      {hasTurns && (
        <div class="pair">
          <Landed by="Model" rows={cost.models} />
          <Landed by="Member" rows={cost.members} />
        </div>
      )}
      {hasTurns && (
        <div class="pair">
          {cost.teams.length > 1 && <Sums by="Team" rows={cost.teams} />}
          <Sums by="Member" rows={cost.members} />
          <Sums by="Model" rows={cost.models} />
        </div>
      )}
    </>
  );
}

function Total({ cost }: { cost: CostView }): VNode {
  const { total, timeZone, command } = cost;
  const notes = [
    total.estimatedTurns > 0 && "~ and stripes mark a sum with estimates from list prices in it.",
    total.unknownTurns > 0 &&
    `The cost of ${count(total.unknownTurns, "turn")} is unknown, and not counted in full.`,
    timeZone !== Intl.DateTimeFormat().resolvedOptions().timeZone &&
    `Days and hours are the relay's, in ${timeZone}.`,
    ...cost.assumed.map((model) => `${model} has no list price, so its price is assumed.`),
    cost.isPruned && "Some turns of this period were pruned, and are not counted.",
    "On a subscription, this is what the API would have charged.",
    `${command} gives the same sum.`,
  ];
  return (
    <>
      <p class="total">
        <strong>{money(total)}</strong> for {count(total.turns, "turn")}
      </p>
      <Chart cost={cost} />
      <footer class="legend">
        <p>
          <Prose text={notes.filter(Boolean).join(" ")} />
        </p>
      </footer>
    </>
  );
}

function Sums({ by, rows }: { by: string; rows: CostView["teams"] }): VNode {
  const most = Math.max(...rows.map(({ costUsd }) => costUsd ?? 0)) || 1;
  const showsAll = kept(`all sums by ${by}`, false);
  const shown = rows.toSorted((a, b) => (b.costUsd ?? -1) - (a.costUsd ?? -1))
    .slice(0, showsAll ? undefined : FIRST_ROWS);
  return (
    <Card title={`By ${by.toLowerCase()}`}>
      <table class="sums">
        <thead>
          <tr>
            {[by, "Turns", "Input", "Output", "Cost"].map((name) => <th key={name}>{name}</th>)}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, i) => (
            <tr key={i} style={{ "--share": (row.costUsd ?? 0) / most }}>
              <th scope="row">{row.name ?? "unknown"}</th>
              <td>{row.turns}</td>
              <td>{compact(row.inputTokens)}</td>
              <td>{compact(row.outputTokens)}</td>
              <td>{money(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > FIRST_ROWS && <ShowAll name={`all sums by ${by}`} total={rows.length} />}
    </Card>
  );
}

/** What the spending came to. A model that landed nothing must not look like the cheaper one. */
function Landed({ by, rows }: { by: string; rows: CostView["models"] }): ComponentChild {
  const tried = rows.filter(({ landed, failed }) => landed + failed > 0);
  const most = Math.max(...tried.map(({ landed }) => landed)) || 1;
  const names = [by, "Landed", "First round", "Failed", "Cost per landed"];
  return tried.length > 0 && (
    <Card title={`What each ${by.toLowerCase()} landed`}>
      <table class="sums">
        <thead>
          <tr>{names.map((name) => <th key={name}>{name}</th>)}</tr>
        </thead>
        <tbody>
          {tried.map((
            { name, landed, firstRound, failed, costPerLandedUsd, estimatedTurns },
            i,
          ) => (
            <tr key={i} style={{ "--share": landed / most }}>
              <th scope="row">{name ?? "unknown"}</th>
              <td>{landed}</td>
              <td>{firstRound}</td>
              <td>{failed}</td>
              <td>{price({ costUsd: costPerLandedUsd, costEstimated: estimatedTurns > 0 })}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
