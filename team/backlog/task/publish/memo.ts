/** What a look has found out about some commits, for the next look. What that doesn't ask for is forgotten. */
export class Memo<T> {
  #now = new Map<string, Promise<T>>();
  #before = new Map<string, Promise<T>>();

  get(key: string, find: () => Promise<T>): Promise<T> {
    const now = this.#now;
    const found = now.get(key) ?? this.#before.get(key) ?? find();
    now.set(key, found);
    found.catch(() => now.delete(key));
    return found;
  }

  nextLook(): void {
    [this.#before, this.#now] = [this.#now, new Map()];
  }
}
