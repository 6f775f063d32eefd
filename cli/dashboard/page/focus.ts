/**
 * Makes a change, and gives the focus back if the change took it away. A task that moves to another
 * column is known by its link. What has gone for good leaves the focus to the nearest thing around
 * it, and never to a neighbour's button, which a second press of the key would set off.
 */
export function keepingFocus(change: () => void): void {
  const before = document.activeElement;
  const around: HTMLElement[] = [];
  for (let up = before?.parentElement; up && up !== document.body; up = up.parentElement) {
    around.push(up);
  }
  change();
  if (!(before instanceof HTMLElement) || before === document.body) return;
  if (document.activeElement !== document.body) return;
  const again = before.isConnected ? before : linkWith(before.getAttribute("href"));
  const next = again ??
    around.find((part) => part.isConnected && part.matches("main *, .panel *")) ??
    document.querySelector("main");
  if (next && next.tabIndex < 0) next.tabIndex = -1;
  next?.focus({ preventScroll: true });
}

export function linkWith(href: string | null): HTMLElement | undefined {
  return [...document.querySelectorAll<HTMLElement>("a[href]")]
    .find((link) => link.getAttribute("href") === href);
}
