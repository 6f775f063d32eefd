/** The lines of a diff, and picking one with a pointer or the keys. */
import type { ComponentChild, VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { FileDiff } from "../../task_shapes.ts";
import { revealed } from "./text.tsx";

/** A line of a file. One that was removed has its number in the old file. */
export interface LinePlace {
  path: string;
  line: number;
  removed: boolean;
  /** What it says, without its mark. */
  code: string;
}

export interface LineNotes {
  places: readonly LinePlace[];
  pick(place: LinePlace): void;
  /** What stands under the line at one of the places. */
  under(place: LinePlace): ComponentChild;
}

interface Row {
  text: string;
  kind?: string;
  before?: number;
  after?: number;
}

/** The browser lays out only the blocks of lines that are in view. */
const BLOCK_LINES = 100;
const KINDS: Partial<Record<string, string>> = { "+": "added", "-": "removed", "\\": "remark" };
const LINE = ".file[open] .lines > div:not(.remark)";

export function blocksOf({ oldStart, newStart, lines }: FileDiff["hunks"][number]): Row[][] {
  let [before, after] = [oldStart, newStart];
  const rows = lines.map((text): Row => {
    const kind = KINDS[text[0]];
    return {
      text,
      kind,
      before: !kind || kind === "removed" ? before++ : undefined,
      after: !kind || kind === "added" ? after++ : undefined,
    };
  });
  const length = Math.ceil(rows.length / BLOCK_LINES);
  return Array.from({ length }, (_, i) => rows.slice(i * BLOCK_LINES, (i + 1) * BLOCK_LINES));
}

/** Tab stops at the first line of a file, and the arrows go on from there. */
export function Lines(
  { rows, notes, isFirst }: { rows: Row[]; notes?: LineNotes; isFirst: boolean },
): VNode {
  const isStop = isFirst && notes !== undefined;
  const lines = useMemo(() =>
    rows.map(({ text, kind, before, after }, i) => (
      <div
        key={i}
        class={kind}
        data-old={before}
        data-new={after}
        tabindex={isStop && i === 0 ? 0 : undefined}
      >
        {revealed(text.replace(/\r$/, "␍"))}
      </div>
    )), [rows, isStop]);
  const withNotes = notes?.places.length && rows.flatMap(({ before, after }, i) => {
    const place = notes.places.find(({ line, removed }) =>
      removed ? after === undefined && line === before : line === after
    );
    return place
      ? [lines[i], <section key={`under ${i}`}>{notes.under(place)}</section>]
      : lines[i];
  });
  return <div class="lines" style={{ "--lines": rows.length }}>{withNotes || lines}</div>;
}

/** The handlers for a whole file, which may have too many lines to give each its own. */
export function pickingLines(
  path: string,
  notes: LineNotes,
): { onClick(event: MouseEvent): void; onKeyDown(event: KeyboardEvent): void } {
  const pick = ({ dataset, textContent }: HTMLElement): void =>
    notes.pick({
      path,
      line: Number(dataset.new ?? dataset.old),
      removed: dataset.new === undefined,
      code: textContent.slice(1),
    });
  return {
    onClick({ target }) {
      const line = lineAround(target);
      // Dragging across a line selects its text.
      if (line && getSelection()?.isCollapsed !== false) pick(line);
    },
    onKeyDown(event) {
      const line = lineAround(event.target);
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!line || event.ctrlKey || event.metaKey || event.altKey) return;
      if (!step && event.key !== "Enter") return;
      event.preventDefault();
      if (!step) return pick(line);
      const all = [...document.querySelectorAll(LINE)];
      focusLine(all[all.indexOf(line) + step]);
    },
  };
}

/** Goes to the first line that was changed. */
export function focusFirstChange(): void {
  focusLine(document.querySelector(`${LINE}:is(.added, .removed)`));
}

export function focusLine(line: Element | null | undefined): void {
  if (!(line instanceof HTMLElement)) return;
  if (line.tabIndex < 0) line.tabIndex = -1;
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: "nearest" });
}

function lineAround(target: EventTarget | null): HTMLElement | null {
  return target instanceof Element ? target.closest<HTMLElement>(LINE) : null;
}
