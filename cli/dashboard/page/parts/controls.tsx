/** Boxes and buttons. What they hold, and how their requests went, is kept under a subject. */
import type { ComponentChildren, VNode } from "preact";
import { attemptOn, draftOf, setDraft } from "../actions.ts";
import { isMeant } from "../seen.ts";

interface TextBoxProps {
  subject: string;
  label: string;
  placeholder: string;
  rows?: number;
  /** Called for Enter. Shift+Enter starts a new line. */
  onEnter(event: KeyboardEvent): void;
}

interface ButtonProps {
  subject: string;
  /** The route that it asks. Until that answers, the button shows that it is at work. */
  route: string;
  kind?: "primary" | "danger" | "quiet";
  label?: string;
  onClick(): void;
  children: ComponentChildren;
}

export function TextBox({ subject, label, placeholder, rows = 1, onEnter }: TextBoxProps): VNode {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    onEnter(event);
  };
  return (
    <textarea
      aria-label={label}
      placeholder={placeholder}
      rows={rows}
      value={draftOf(subject)}
      onInput={({ currentTarget }) => setDraft(subject, currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}

/** A button that changes something. It takes no click until it has been seen where it is. */
export function Button({ subject, route, kind, label, onClick, children }: ButtonProps): VNode {
  const isPending = attemptOn(subject).pending.includes(route);
  return (
    <button
      type="button"
      class={kind}
      aria-label={label}
      aria-busy={isPending || undefined}
      data-meaning={`${route} ${subject}`}
      onClick={(event) => isMeant(event.currentTarget, event) && onClick()}
    >
      {children}
      {isPending && "…"}
    </button>
  );
}
