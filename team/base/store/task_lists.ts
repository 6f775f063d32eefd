/** The tasks that were added from lists. */
import type { Store } from "./store.ts";

export interface ListedRow {
  id: number;
  list: string;
  key: string;
  name: string;
  title: string;
  body: string;
}

export function listedTasks(store: Store, team: string): ListedRow[] {
  return store.all(
    `SELECT id, list, list_key AS key, name, title, body FROM tasks
     WHERE team = ? AND list_key IS NOT NULL ORDER BY id`,
    team,
  );
}

export function setTaskList(store: Store, id: number, item: { list: string; key: string }): void {
  store.run("UPDATE tasks SET list = ?, list_key = ? WHERE id = ?", item.list, item.key, id);
}

/** The key of the item that a task was added from, if it came from a list. */
export function listKeyOf(store: Store, id: number): string | null {
  const sql = "SELECT list_key AS key FROM tasks WHERE id = ?";
  return store.get<{ key: string | null }>(sql, id)?.key ?? null;
}
