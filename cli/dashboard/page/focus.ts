/**
 * Makes a change, and gives the focus back if the change took it away. That happens when a list is
 * reordered, or a task moves to another column, where it is known by its link.
 */
export function keepingFocus(change: () => void): void {
  const before = document.activeElement;
  change();
  if (!(before instanceof HTMLElement) || document.activeElement !== document.body) return;
  const link = before.getAttribute("href");
  const links = [...document.querySelectorAll("a")];
  const again = before.isConnected ? before : links.find((a) => a.getAttribute("href") === link);
  (again ?? document.querySelector("main"))?.focus({ preventScroll: true });
}
