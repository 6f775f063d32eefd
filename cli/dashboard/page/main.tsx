import { render } from "preact";
import { restoreDrafts } from "./actions.ts";
import { App, titleOfPage } from "./app.tsx";
import { checkLink, followFeeds } from "./feeds.ts";
import { keepingFocus } from "./focus.ts";
import { onKey } from "./keys.tsx";
import { nameDefaults, readAddress } from "./place.ts";
import { keepingScroll, settleScroll } from "./scroll.ts";
import { onUpdate, state, update } from "./store.ts";

let isDue = false;

onUpdate(() => {
  // A hidden page gets no frames, but its title must still change.
  if (!isDue) (document.hidden ? setTimeout : requestAnimationFrame)(draw);
  isDue = true;
});
addEventListener("hashchange", () => {
  readAddress();
  draw();
});
addEventListener("keydown", onKey);
addEventListener("resize", settleScroll);
document.addEventListener("visibilitychange", draw);
setInterval(() => {
  checkLink();
  // The clocks move on.
  update({});
}, 1000);
restoreDrafts();
readAddress();
draw();

function draw(): void {
  nameDefaults();
  followFeeds();
  isDue = false;
  keepingFocus(() => keepingScroll(() => render(<App />, document.body)));
  document.title = titleOfPage();
  showSoughtTurn();
}

function showSoughtTurn(): void {
  const turn = document.getElementById(`turn-${state.sought}`);
  if (!turn) return;
  update({ sought: undefined });
  turn.scrollIntoView({ block: "start" });
  turn.focus({ preventScroll: true });
}
