import { el, type Tag } from "./dom.ts";
import { go, state } from "./state.ts";

/** The keys that work anywhere but in the message box. */
export function onKey(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
  if (ctrlKey || metaKey || altKey || isComposing) return;
  const rows = [...document.querySelectorAll<HTMLAnchorElement>("a.who[href]")];
  const at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  if (key === "Escape" && state.place.member) {
    rows[at]?.focus();
    go({ member: "" });
  }
  if (target instanceof HTMLTextAreaElement) return;
  if (key === "j" || key === "k") {
    const next = rows[key === "j" ? at + 1 : Math.max(at - 1, 0)];
    next?.focus();
    next?.click();
  }
  if (key === "m") {
    event.preventDefault();
    document.querySelector("textarea")?.focus();
  }
}

export function keyHints(): Tag {
  const hints = [["j", "next member"], ["k", "previous"], ["m", "write to it"], ["Esc", "close"]];
  return el("p.hints", hints.map(([key, what]) => el("span", el("kbd", key), what)));
}
