/** What needs the person: whose it is, and where its cause can be seen. */
import type { Ask, NeedView } from "../../shapes.ts";
import { NOTHING_OPEN } from "../place.ts";
import { type Place, state } from "../store.ts";

export function needsOfTeam(team: string): NeedView[] {
  return state.views.needs?.needs.filter((need) => need.team === team) ?? [];
}

/** What holds up every team: the daily cap, or an error in the settings. */
export function needsOfAllTeams(): NeedView[] {
  return state.views.needs?.needs.filter(({ team, flow }) => !team && flow === undefined) ?? [];
}

/** The open questions and approvals of a member and its tasks, or of one task's session. */
export function asksOf(address: string): Ask[] {
  return state.views.needs?.needs.flatMap(({ request }) =>
    request && `${request.team}:${request.member}/`.startsWith(`${address}/`) ? [request] : []
  ) ?? [];
}

export function placeOfCause({ kind, team, member, task, flow, op }: NeedView): Place {
  const base = { ...NOTHING_OPEN, ...team && { team } };
  if (flow !== undefined) return { ...base, tab: "flows", flow: String(flow), op: op ?? "" };
  if (task !== undefined) return { ...base, tab: "tasks", task };
  if (kind === "cap") return { ...base, tab: "cost", days: "", scope: "" };
  if (member !== undefined) return { ...base, tab: "", member: `${team}:${member}` };
  // What is left is about a teamfile, the settings, or a whole run of tasks.
  return { ...base, tab: kind === "teamfile" || kind === "settings" ? "" : "tasks" };
}
