import { options, render } from "preact";
import { restoreDrafts } from "./actions.ts";
import { App, titleOfPage } from "./app.tsx";
import { checkLink, followFeeds } from "./feeds.ts";
import { keepingFocus } from "./focus.ts";
import { onKey } from "./keys.tsx";
import { NARROW } from "./member/panel.tsx";
import { nameDefaults, readAddress } from "./place.ts";
import { keepingPlace, rememberPlace, stopReturning } from "./returning.ts";
import { keepingScroll, settleScroll } from "./scroll.ts";
import { noticingMoves } from "./seen.ts";
import { onUpdate, state, update } from "./store.ts";

let isDue = false;

// A component that draws itself anew moves the page like any other change.
options.debounceRendering = (change) => queueMicrotask(() => steadily(change));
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
addEventListener("pagehide", rememberPlace);
addEventListener("wheel", stopReturning);
addEventListener("touchmove", stopReturning);
addEventListener("resize", settleScroll);
NARROW.addEventListener("change", draw);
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
  steadily(() => render(<App />, document.body));
  document.title = titleOfPage();
  showSought();
}

function steadily(change: () => void): void {
  noticingMoves(() => keepingPlace(() => keepingFocus(() => keepingScroll(change))));
}

function showSought(): void {
  const sought = document.getElementById(state.sought ?? "");
  if (!sought?.checkVisibility({ visibilityProperty: true })) return;
  update({ sought: undefined });
  stopReturning();
  sought.scrollIntoView({ block: "start" });
  sought.focus({ preventScroll: true });
}
