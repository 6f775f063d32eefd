/** Boxes and buttons. What they hold, and how their requests went, is kept under a subject. */
import type { ComponentChildren, VNode } from "preact";
import { attemptOn, draftOf, setDraft } from "../actions.ts";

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

export function Button({ subject, route, kind, label, onClick, children }: ButtonProps): VNode {
  const isPending = attemptOn(subject).pending.includes(route);
  // A button that is really disabled would drop the focus. The second half of a double click is
  // ignored, since by then the next approval may have moved under the pointer.
  return (
    <button
      type="button"
      class={kind}
      aria-label={label}
      aria-disabled={isPending || undefined}
      onClick={({ detail }) => detail < 2 && onClick()}
    >
      {children}
      {isPending && "…"}
    </button>
  );
}
