/** How near its end a log counts as being read at the end, in pixels. */
const NEAR_END = 24;

/** Makes a change. A log that was at its end follows it, and any other keeps its line in place. */
export function keepingScroll(change: () => void): void {
  const marks = new Map(
    logs().flatMap((log) => {
      if (log.scrollHeight - log.scrollTop - log.clientHeight <= NEAR_END) return [];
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
    if (!mark) log.scrollTop = log.scrollHeight;
    const shift = mark?.entry?.isConnected && mark.entry.getBoundingClientRect().top - mark.y;
    if (shift) log.scrollTop += shift;
  }
}

function logs(): Element[] {
  return [...document.querySelectorAll(".log")];
}
