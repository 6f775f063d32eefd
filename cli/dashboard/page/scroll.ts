/** How near its end a log counts as being read at the end, in pixels. */
const NEAR_END = 24;

/** The size and the scroll of each log that was left at its end. */
const ends = new WeakMap<Element, { size: string; top: number }>();

/** Makes a change. A log that was at its end follows it, and any other keeps its line in place. */
export function keepingScroll(change: () => void): void {
  const marks = new Map(
    logs().flatMap((log) => {
      if (follows(log)) return [];
      const { top } = log.getBoundingClientRect();
      const entry = [...log.querySelectorAll("article")].find((entry) =>
        entry.getBoundingClientRect().bottom > top
      );
      return [[log, { entry, y: entry?.getBoundingClientRect().top ?? 0 }] as const];
    }),
  );
  change();
  for (const log of logs()) {
    const mark = marks.get(log);
    if (!mark) {
      log.scrollTop = log.scrollHeight;
      ends.set(log, { size: sizeOf(log), top: log.scrollTop });
      continue;
    }
    ends.delete(log);
    const shift = mark.entry?.isConnected && mark.entry.getBoundingClientRect().top - mark.y;
    if (shift) log.scrollTop += shift;
  }
}

/** Takes the logs back to their ends after a change of size, with no need to draw the page. */
export function settleScroll(): void {
  keepingScroll(() => {});
}

/** A smaller window or a taller message box moves a log's end, though nobody scrolled. */
function follows(log: Element): boolean {
  if (log.scrollHeight - log.scrollTop - log.clientHeight <= NEAR_END) return true;
  const end = ends.get(log);
  return end !== undefined && end.size !== sizeOf(log) && log.scrollTop >= end.top;
}

function sizeOf({ clientWidth, clientHeight }: Element): string {
  return `${clientWidth} ${clientHeight}`;
}

function logs(): Element[] {
  return [...document.querySelectorAll(".log")];
}
