/** A key presses the button or follows the link that shows it. */
import type { ComponentChildren, VNode } from "preact";
import { focusFirstChange } from "../parts/diff_lines.tsx";
import { state } from "../store.ts";

/** Gives the first button or link inside it a key. */
export function OnKey({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return <div data-key={name}>{children}</div>;
}

export function Key({ name }: { name: string }): VNode {
  return <kbd aria-hidden="true">{name}</kbd>;
}

export function onShortcut(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey, isComposing, repeat } = event;
  if (ctrlKey || metaKey || altKey || isComposing || event.defaultPrevented) return;
  if (state.place.member) return;
  const isTyping = target instanceof Element && target.matches("textarea, input, select");
  if (isTyping && (key !== "Escape" || !target.closest(".decide"))) return;
  if (key === "d") return focusFirstChange();
  // What was opened last comes last, and is what Escape closes.
  const control = [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)].at(-1)
    ?.querySelector<HTMLElement>("button, a[href]");
  if (!control) return;
  event.preventDefault();
  // A key that is held or pressed twice must not decide on a task that has only just appeared.
  const isUnseen = control.dataset.meaning !== undefined && control.ariaDisabled === "true";
  if (!isUnseen && (!repeat || key === "j" || key === "k")) control.click();
}
