/**
 * A click acts only on what the person has seen there. News moves the page at any moment, so a
 * button that has just appeared, moved or come to mean something else takes no click for a while.
 */

const SEEN_AFTER_MS = 600;
/** A second tap, meant for the button that the first one took away, comes later than that. */
const SEEN_UNDER_POINTER_AFTER_MS = 1500;
/** A button that moves by less than this many pixels is still where the person aimed. */
const STILL = 8;

const waits = new WeakMap<Element, ReturnType<typeof setTimeout>>();
/** The waiting buttons that mean something else than they did. */
const changed = new WeakSet<Element>();
let lastClick: { x: number; y: number; meaning?: string } | undefined;

/** Makes a change, and has each button that it brings or moves wait until it has been seen. */
export function noticingMoves(change: () => void): void {
  const before = placesOfButtons();
  change();
  for (const [button, { box, meaning }] of placesOfButtons()) {
    const old = before.get(button);
    const isSame = old !== undefined && old.meaning === meaning;
    if (isSame && Math.hypot(box.x - old.box.x, box.y - old.box.y) < STILL) continue;
    if (old && !isSame) changed.add(button);
    const isUnderPointer = lastClick && lastClick.meaning !== meaning && holds(box, lastClick);
    wait(button, isUnderPointer ? SEEN_UNDER_POINTER_AFTER_MS : SEEN_AFTER_MS);
  }
}

/** Whether a click is meant for its button. A key finds its button wherever that has moved to. */
export function isMeant(button: HTMLElement, { detail, x, y }: MouseEvent): boolean {
  if (detail === 0) return !changed.has(button);
  if (detail > 1 || waits.has(button)) return false;
  lastClick = { x, y, meaning: button.dataset.meaning };
  return true;
}

function wait(button: HTMLElement, ms: number): void {
  clearTimeout(waits.get(button));
  // A button that is really disabled would drop the focus.
  button.ariaDisabled = "true";
  const end = (): void => {
    button.ariaDisabled = null;
    waits.delete(button);
    changed.delete(button);
  };
  waits.set(button, setTimeout(end, ms));
}

function placesOfButtons(): Map<HTMLElement, { box: DOMRect; meaning?: string }> {
  return new Map(
    [...document.querySelectorAll<HTMLElement>("[data-meaning]")].map((button) => [
      button,
      { box: button.getBoundingClientRect(), meaning: button.dataset.meaning },
    ]),
  );
}

function holds(box: DOMRect, { x, y }: { x: number; y: number }): boolean {
  return x >= box.left - STILL && x <= box.right + STILL && y >= box.top - STILL &&
    y <= box.bottom + STILL;
}
