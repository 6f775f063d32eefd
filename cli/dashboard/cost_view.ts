import { periodCosts } from "../../team/store/cost_periods.ts";
import { costRows } from "../../team/store/costs.ts";
import type { Store } from "../../team/store/store.ts";
import type { CostView } from "./shapes.ts";

/** A team's cost over its last local days, today included. A single day is given by the hour. */
export function costView(store: Store, team: string, days: number): CostView {
  const now = new Date();
  const moment = (day: number, hour = 0): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + day, hour).getTime();
  const edges = days === 1
    // The hour that summer time skips would be there twice.
    ? [...new Set(Array.from({ length: 25 }, (_, hour) => moment(0, hour)))]
    : Array.from({ length: days + 1 }, (_, day) => moment(day + 1 - days));
  const [since] = edges;
  return {
    unit: days === 1 ? "hour" : "day",
    periods: periodCosts(store, team, edges)
      .map((period) => ({ ...period, start: new Date(period.start).toISOString() })),
    members: costRows(store, { by: "member", since, team }),
    models: costRows(store, { by: "model", since, team }),
  };
}
