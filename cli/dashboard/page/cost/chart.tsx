import type { VNode } from "preact";
import { dollars } from "../../../../team/words.ts";
import type { CostView } from "../../shapes.ts";
import { classes, money, shortDay, turnsOf } from "../format.ts";

const MOST_LABELS = 8;

/** A column for each hour or day. */
export function Chart({ cost: { periods, unit } }: { cost: CostView }): VNode {
  const top = roundUp(Math.max(...periods.map(({ costUsd }) => costUsd ?? 0)) || 1);
  const every = Math.ceil(periods.length / MOST_LABELS);
  return (
    <div class={classes("chart", periods.length <= 7 && "few")}>
      {[1, 0.5, 0].map((share) => (
        <span key={share} class="level" style={{ "--share": share }}>{dollars(top * share)}</span>
      ))}
      {periods.map((period, i) => {
        // The relay names the periods, since the browser may be in another time zone.
        const when = unit === "hour" ? period.hour : shortDay(new Date(`${period.day}T12:00`));
        const title = `${when}: ${money(period)} for ${turnsOf(period)}`;
        const kind = period.costUsd === null
          ? "unknown"
          : period.estimatedTurns
          ? "estimated"
          : "known";
        const isUsed = period.turns > 0;
        return (
          <div
            key={period.start}
            class="column"
            title={title}
            aria-label={title}
            role="img"
            tabindex={isUsed ? 0 : undefined}
          >
            {isUsed && (
              <i class={kind} style={{ "--share": (period.costUsd ?? 0) / top }}>
                <span>{money(period)}</span>
              </i>
            )}
            {i % every === 0 && <time class={classes(i / every % 2 === 1 && "minor")}>{when}</time>}
          </div>
        );
      })}
    </div>
  );
}

/** The next figure up whose half is round too. */
function roundUp(usd: number): number {
  const unit = 10 ** Math.floor(Math.log10(usd));
  return unit * ([1, 2, 3, 4, 6, 8].find((n) => n * unit >= usd) ?? 10);
}
