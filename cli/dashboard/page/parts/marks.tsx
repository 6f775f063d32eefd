/** The small marks that say what state something is in. A state's name decides its colour. */
import type { ComponentChild, VNode } from "preact";
import { spaced } from "../format.ts";

export function Dot({ tone }: { tone: string }): VNode {
  return <span class={`dot is-${tone}`} />;
}

export function Badge({ state }: { state: string }): VNode {
  return <span class={`badge is-${state}`}>{spaced(state)}</span>;
}

/** One of lmctl's own sentences, where backticks mark a command. */
export function Prose({ text }: { text: string }): ComponentChild {
  return text.split(/`([^`]+)`/).map((part, i) => i % 2 ? <code key={i}>{part}</code> : part);
}

/** Trouble, if there is any. */
export function Notice(
  { tone = "red", text }: { tone?: "red" | "amber" | "blue"; text?: string | null | false },
): ComponentChild {
  return text && (
    <p class={`notice ${tone}`} role="alert">
      <Prose text={text} />
    </p>
  );
}

/** A bar that is filled to a share, from 0 to 1. */
export function Meter({ share }: { share: number }): VNode {
  return <span class="meter" style={{ "--share": `${Math.min(1, share) * 100}%` }} />;
}
