import { formatDuration } from "../../../team/time.ts";
import { count, price } from "../../../team/words.ts";
import type { Spending } from "../shapes.ts";
import { present, state } from "./store.ts";

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });

/** `84K`, or `n/a`. */
export function compact(n: number | null): string {
  return n === null ? "n/a" : COMPACT.format(n);
}

/** `$1.20`, `~$1.20` if any of it is estimated, or `n/a` if none of it is known. */
export function money({ turns, costUsd, estimatedTurns }: Spending): string {
  return price({ costUsd: turns === 0 ? 0 : costUsd, costEstimated: estimatedTurns > 0 });
}

/** `3 turns`, or `3 turns, 1 of unknown cost`. */
export function turnsOf({ turns, unknownTurns }: Spending): string {
  return count(turns, "turn") + (unknownTurns > 0 ? `, ${unknownTurns} of unknown cost` : "");
}

/** How long it has been, in whole seconds at the finest. */
export function elapsed(since: string): string {
  return formatDuration(Math.floor((present() - Date.parse(since)) / 1000) * 1000);
}

export function ago(at: string): string {
  if (present() - Date.parse(at) < 60_000) return "just now";
  return `${elapsed(at).replace(/(?<=[a-z])\d.*/, "")} ago`;
}

/** `Apr 19`. */
export function shortDay(date: Date): string {
  return date.toLocaleDateString("en-US", { month: "short", day: "numeric" });
}

export function teamOf(address: string): string {
  return address.slice(0, address.lastIndexOf(":"));
}

/** A team's name, or as much of the end of its path as tells it from the others of that name. */
export function teamLabel(path: string): string {
  const teams = state.views.teams?.teams ?? [];
  const name = teams.find((team) => team.path === path)?.name ?? path.replace(/.*\//, "");
  const twins = teams.filter((team) => team.name === name && team.path !== path);
  if (twins.length === 0) return name;
  const parts = path.split("/");
  return parts.map((_, i) => parts.slice(-2 - i).join("/"))
    .find((end) => !twins.some((twin) => twin.path.endsWith(`/${end}`))) ?? path;
}

/** Whether a member is on the team that is shown. */
export function isOurs(address: string | null): boolean {
  return address !== null && teamOf(address) === state.place.team;
}

/** A member's alias, with its teamfile's name if it isn't on the team that is shown. */
export function nameOf(address: string | null): string {
  if (address === null) return "operator";
  const colon = address.lastIndexOf(":");
  return address.slice((isOurs(address) ? colon : address.lastIndexOf("/", colon)) + 1);
}

/** The member on whose line a task's or review's session runs: `Coder` for `Coder/t1`. */
export function memberOfSession(address: string): string {
  const slash = address.indexOf("/", address.lastIndexOf(":"));
  return slash < 0 ? address : address.slice(0, slash);
}

/** `usage limit`, from `usage_limit`. */
export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

/** The class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
