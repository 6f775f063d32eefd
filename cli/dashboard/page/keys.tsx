import type { VNode } from "preact";
import { go } from "./place.ts";
import { state } from "./store.ts";

const HINTS = [["j", "next member"], ["k", "previous"], ["m", "write to it"], ["Esc", "close"]];

/** The keys that work anywhere but in a box for text. */
export function onKey(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
  if (ctrlKey || metaKey || altKey || isComposing) return;
  const rows = [...document.querySelectorAll<HTMLAnchorElement>("a.who[href]")];
  const at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  if (key === "Escape" && state.place.member) {
    rows[at]?.focus();
    go({ member: "" });
  }
  if (target instanceof Element && target.matches("textarea, input, select")) return;
  if (key === "j" || key === "k") {
    const next = rows[key === "j" ? at + 1 : Math.max(at - 1, 0)];
    next?.focus();
    next?.click();
  }
  if (key === "m") {
    event.preventDefault();
    document.querySelector<HTMLElement>(".panel textarea")?.focus();
  }
}

export function KeyHints(): VNode {
  return (
    <p class="hints">
      {HINTS.map(([key, what]) => (
        <span key={key}>
          <kbd>{key}</kbd>
          {what}
        </span>
      ))}
    </p>
  );
}
