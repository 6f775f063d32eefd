import { Store, tasksOfTeam } from "../base/store/mod.ts";

/** The ids of a team's tasks, for completion, which must leave no trace where there is no store. */
export function taskIdsOf(team: string): string[] {
  using store = Store.ifPresent();
  return store ? tasksOfTeam(store, team).map(({ name }) => name) : [];
}
