/** Moving about the page. Every place is a link. */
import { FIRST_TURNS, type Place, state, update } from "./store.ts";

/** What was open within a tab or a team, and closes when the person leaves it. */
export const NOTHING_OPEN: Place = { member: "", changes: "", task: "", review: "" };

/** The link to the present place with some changes. */
export function linkTo(change: Place): string {
  const parts = Object.entries({ ...state.place, ...change }).filter(([, value]) => value);
  // Without the slash, tools for accessibility take it for a link to a part of this page.
  return `#/${new URLSearchParams(parts)}`;
}

export function go(change: Place): void {
  location.hash = linkTo(change);
}

/** Goes where the address says. */
export function readAddress(): void {
  const place = placeInAddress();
  const isOtherTranscript = place.member !== state.place.member && !state.sought;
  update({ place, turns: isOtherTranscript ? FIRST_TURNS : state.turns });
}

/** What is shown by default is the latest in use. Naming it keeps it from changing under the reader. */
export function nameDefaults(): void {
  // A link was just followed, and its event is yet to come. That place must not be overwritten.
  if (JSON.stringify(placeInAddress()) !== JSON.stringify(state.place)) return;
  const { place, views: { teams: { teams = [] } = {}, inbox, flows } } = state;
  const latest = teams.find(({ ofFlow, problem }) => !ofFlow && !problem) ?? teams.at(0);
  const link = linkTo({
    team: place.team ?? latest?.path,
    inbox: place.inbox ?? inbox?.shown ?? "",
    flow: place.flow ?? flows?.shown?.id,
  });
  if (link === linkTo({})) return;
  history.replaceState(null, "", link);
  readAddress();
}

function placeInAddress(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.replace(/^#\/?/, "")));
}
