/** git may ask for a key's passphrase on the terminal, where a live display would erase that. */

/** Something that redraws the terminal, and can leave it alone for a while. */
export interface TerminalUser {
  pause(): void | Promise<void>;
  resume(): void;
}

const users = new Set<TerminalUser>();
let last: Promise<unknown> = Promise.resolve();

/** Has a display paused whenever git may ask something, until the result is disposed of. */
export function shareTerminal(user: TerminalUser): Disposable {
  users.add(user);
  return { [Symbol.dispose]: () => users.delete(user) };
}

/** Runs work that may ask something, one piece at a time, with every display paused. */
export function lendTerminal<T>(work: () => Promise<T>): Promise<T> {
  const done = last.then(async () => {
    const paused = [...users];
    await Promise.all(paused.map((user) => user.pause()));
    return work().finally(() => paused.forEach((user) => user.resume()));
  });
  last = done.catch(() => {});
  return done;
}
