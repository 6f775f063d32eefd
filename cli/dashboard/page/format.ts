import type { Spending } from "../../../team/store/cost_periods.ts";
import { formatDuration } from "../../../team/time.ts";
import { dollars } from "../../../team/words.ts";
import type { Price } from "../shapes.ts";
import { state } from "./state.ts";

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });

/** `84K`, or `n/a`. */
export function compact(n: number | null): string {
  return n === null ? "n/a" : COMPACT.format(n);
}

/** `$1.20`, `~$1.20` if any of it is estimated, or `n/a` if none of it is known. */
export function money({ turns, costUsd, estimatedTurns }: Spending): string {
  return price({ costUsd: turns === 0 ? 0 : costUsd, costEstimated: estimatedTurns > 0 });
}

export function price({ costUsd, costEstimated }: Price): string {
  return costUsd === null ? "n/a" : `${costEstimated ? "~" : ""}${dollars(costUsd)}`;
}

/** How long it has been, in whole seconds at the finest. */
export function elapsed(since: string): string {
  return formatDuration(Math.floor((Date.now() - Date.parse(since)) / 1000) * 1000);
}

export function ago(at: string): string {
  if (Date.now() - Date.parse(at) < 60_000) return "just now";
  return `${elapsed(at).replace(/(?<=[a-z])\d.*/, "")} ago`;
}

export function teamOf(address: string): string {
  return address.slice(0, address.lastIndexOf(":"));
}

/** A member's alias, with its teamfile's name if it isn't on the team that is shown. */
export function nameOf(address: string | null): string {
  if (address === null) return "operator";
  const own = teamOf(address) === state.place.team;
  return address.slice(address.lastIndexOf(own ? ":" : "/") + 1);
}
