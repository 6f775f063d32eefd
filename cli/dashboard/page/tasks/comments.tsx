/** Comments on lines of a task's diff. They stay in this tab until they go into a note. */
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { excerpt } from "../../../../team/words.ts";
import type { WholeTask } from "../../task_shapes.ts";
import { draftOf, setDraft } from "../actions.ts";
import { keep, kept } from "../kept.ts";
import { TextBox } from "../parts/controls.tsx";
import { focusLine, type LineNotes, type LinePlace } from "../parts/diff_lines.tsx";
import { revealed } from "../parts/text.tsx";

export interface Comment extends LinePlace {
  text: string;
}

const QUOTED_CHARS = 200;

/** The draft whose box has just been asked for, and takes the focus when it is drawn. */
let wanted: string | undefined;

/** What a task's drafts and requests are kept under. */
export function subjectOf(team: string, { id }: { id: string }): string {
  return `task ${team} ${id}`;
}

/** Whether `task retry` would take a note for it. */
export function takesNote({ state }: WholeTask): boolean {
  return ["landed", "failed", "unchanged", "dropped"].includes(state);
}

export function commentsOn(subject: string): Comment[] {
  return placesOf(subject).map((place) => ({ ...place, text: draftOf(draftAt(subject, place)) }))
    .filter(({ text }) => text.trim())
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

/** The note as its agent gets it: what was typed, and then each comment under its place and line. */
export function noteWith(text: string, comments: readonly Comment[]): string {
  const parts = comments.map((comment) =>
    [nameOf(comment), `> ${excerpt(comment.code.trim(), QUOTED_CHARS)}`, comment.text.trim()]
      .join("\n")
  );
  return [text.trim(), ...parts].filter(Boolean).join("\n\n");
}

export function forgetComments(subject: string, gone: readonly LinePlace[]): void {
  for (const place of gone) setDraft(draftAt(subject, place), "");
  keep(`comments ${subject}`, commentsOn(subject));
}

export function lineNotesFor(subject: string): LineNotes {
  return {
    places: placesOf(subject),
    pick(place) {
      wanted = draftAt(subject, place);
      // Any box that was left empty closes.
      const others = commentsOn(subject).filter((other) => nameOf(other) !== nameOf(place));
      keep(`comments ${subject}`, [...others, place]);
    },
    under: (place) => <CommentBox subject={subject} place={place} />,
  };
}

/** All that would go into the note, also where its line is folded away or gone. */
export function CommentList({ subject }: { subject: string }): VNode {
  return (
    <ul class="comments">
      {commentsOn(subject).map((comment) => (
        <li key={nameOf(comment)}>
          <code>{revealed(nameOf(comment))}</code>
          <span>{comment.text}</span>
          <Remove subject={subject} place={comment} />
        </li>
      ))}
    </ul>
  );
}

function CommentBox({ subject, place }: { subject: string; place: LinePlace }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const draft = draftAt(subject, place);
  useLayoutEffect(() => {
    if (wanted !== draft) return;
    wanted = undefined;
    box.current?.querySelector("textarea")?.focus();
  });
  const leave = (): void => {
    focusLine(box.current?.parentElement?.previousElementSibling);
    if (!draftOf(draft).trim()) forgetComments(subject, [place]);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    leave();
  };
  return (
    <div class="form comment" ref={box} onKeyDown={onKeyDown}>
      <TextBox
        subject={draft}
        label={`Comment on ${nameOf(place)}`}
        placeholder="What should change here?"
        onEnter={leave}
      />
      <Remove subject={subject} place={place} />
    </div>
  );
}

function Remove({ subject, place }: { subject: string; place: LinePlace }): VNode {
  return (
    <button
      type="button"
      class="quiet"
      aria-label={`Remove the comment on ${nameOf(place)}`}
      onClick={() => forgetComments(subject, [place])}
    >
      Remove
    </button>
  );
}

function placesOf(subject: string): LinePlace[] {
  return kept<LinePlace[]>(`comments ${subject}`, []);
}

function draftAt(subject: string, place: LinePlace): string {
  return `${subject} ${nameOf(place)}`;
}

function nameOf({ path, line, removed }: LinePlace): string {
  return `${path}:${line}${removed ? " (removed)" : ""}`;
}
