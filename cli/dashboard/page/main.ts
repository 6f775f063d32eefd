import { follow, type Wanted } from "./api.ts";
import { settleComposer } from "./composer.ts";
import { patch } from "./dom.ts";
import { frame, titleOf } from "./frame.ts";
import { onKey } from "./keys.ts";
import { keepingScroll, settleScroll } from "./scroll.ts";
import { currentTeam, FIRST_TURNS, linkTo, placeInAddress, state } from "./state.ts";

let due = false;
state.draw = () => {
  if (!due) requestAnimationFrame(draw);
  due = true;
};

addEventListener("hashchange", () => {
  const place = placeInAddress();
  if (place.member !== state.place.member && !state.sought) state.turns = FIRST_TURNS;
  state.place = place;
  draw();
});
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", draw);
addEventListener("resize", settleScroll);
setInterval(state.draw, 1000);
draw();

function draw(): void {
  due = false;
  fillInPlace();
  follow(wanted());
  keepingScroll(() => {
    patch(document.body, frame());
    settleComposer();
  });
  document.title = titleOf();
  const sought = document.getElementById(`turn-${state.sought}`);
  if (!sought) return;
  state.sought = undefined;
  sought.scrollIntoView({ block: "start" });
  sought.focus({ preventScroll: true });
}

/** What is shown by default is the latest in use. Naming it keeps it from changing under the reader. */
function fillInPlace(): void {
  const { place, views: { teams: { teams = [] } = {}, inbox, flows } } = state;
  const team = currentTeam() ?? teams.find(({ problem }) => !problem) ?? teams.at(0);
  const link = linkTo({
    team: team?.path ?? place.team,
    inbox: place.inbox ?? inbox?.shown ?? "",
    flow: place.flow ?? flows?.shown?.id,
  });
  if (link === linkTo({})) return;
  history.replaceState(null, "", link);
  state.place = placeInAddress();
}

function wanted(): Wanted {
  const { tab, team, member, days, inbox, flow } = state.place;
  return {
    teams: {},
    ...team && !tab && { timeline: { team } },
    ...member && { transcript: { member, turns: String(state.turns) } },
    ...team && !tab && { cost: { team } },
    ...team && tab === "cost" && { cost: { team, ...days && { days } } },
    ...tab === "inbox" && { inbox: { ...inbox && { inbox } } },
    ...tab === "flows" && { flows: { ...flow && { flow } } },
  };
}
