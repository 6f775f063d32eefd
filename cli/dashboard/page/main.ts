import { follow, type Wanted } from "./api.ts";
import { settleComposer } from "./composer.ts";
import { patch } from "./dom.ts";
import { frame, titleOf } from "./frame.ts";
import { onKey } from "./keys.ts";
import { currentTeam, FIRST_TURNS, linkTo, placeInAddress, state } from "./state.ts";

/** How near its end a log counts as being read at the end, in pixels. */
const NEAR_END = 24;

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
document.addEventListener("visibilitychange", () => follow(wanted()));
setInterval(state.draw, 1000);
draw();

function draw(): void {
  due = false;
  const teams = state.views.teams?.teams ?? [];
  const first = teams.find(({ problem }) => !problem) ?? teams[0];
  if (first && !currentTeam()) {
    history.replaceState(null, "", linkTo({ team: first.path }));
    state.place = placeInAddress();
  }
  follow(wanted());
  const logs = (): Element[] => [...document.querySelectorAll(".log")];
  const scrolledBack = logs().filter((log) =>
    log.scrollHeight - log.scrollTop - log.clientHeight > NEAR_END
  );
  patch(document.body, frame());
  document.title = titleOf();
  settleComposer();
  for (const log of logs()) if (!scrolledBack.includes(log)) log.scrollTop = log.scrollHeight;
  const sought = document.getElementById(`turn-${state.sought}`);
  if (!sought) return;
  state.sought = undefined;
  sought.scrollIntoView({ block: "start" });
  sought.focus({ preventScroll: true });
}

function wanted(): Wanted {
  const { tab, team, member, days } = state.place;
  return {
    teams: {},
    ...team && !tab && { timeline: { team } },
    ...member && { transcript: { member, turns: String(state.turns) } },
    ...team && !tab && { cost: { team } },
    ...team && tab === "cost" && { cost: { team, ...days && { days } } },
  };
}
