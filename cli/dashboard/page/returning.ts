/** A view that the person comes back to is as they left it: its scroll, and the link that they took. */
import { linkWith } from "./focus.ts";
import { keepQuietly, kept } from "./kept.ts";
import { state } from "./store.ts";

interface Left {
  top: number;
  link: string | null;
}

const NEW: Left = { top: 0, link: null };

let shown: string | undefined;
/** Where the view that is shown must go, for as long as it is loading. */
let wanted: Left | undefined;

/** Makes a change, which may be to another view. */
export function keepingPlace(change: () => void): void {
  const { tab, team, task, review, changes } = state.place;
  const view = `left ${JSON.stringify([tab, team, task, review, changes])}`;
  if (view !== shown) {
    rememberPlace();
    [shown, wanted] = [view, kept(view, NEW)];
  }
  change();
  if (!wanted) return;
  const isLoading = document.querySelector("main .loading") !== null;
  document.querySelector(".page")?.scrollTo(0, wanted.top);
  const isFocusFree = document.activeElement?.matches("body, main, main [tabindex='-1']");
  if (isFocusFree) linkWith(wanted.link)?.focus({ preventScroll: true });
  if (!isLoading || wanted.top === 0 && !wanted.link) wanted = undefined;
}

export function rememberPlace(): void {
  const page = document.querySelector(".page");
  if (!shown || !page || wanted) return;
  const link = document.activeElement?.closest("main a")?.getAttribute("href") ?? null;
  keepQuietly(shown, { top: page.scrollTop, link });
}

/** The person has begun to move by themselves, or asked for a certain spot. */
export function stopReturning(): void {
  wanted = undefined;
}
