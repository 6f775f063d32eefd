import { LmctlError } from "../../error.ts";

/** The most tasks in one list. Those that are done don't count. */
export const MAX_LISTED_TASKS = 10_000;

/** One entry of a task list in any format, before it is given a key. */
export interface ListItem {
  /** Where it stands, for a message: `line 3` or `task 3`. */
  place: string;
  /** The first line is the title, and the rest is the body. */
  text: string;
  done: boolean;
  /** The heading above it. */
  section?: string;
  /** Its number in an issue tracker. */
  number?: string;
  id?: string;
  after?: string[];
  for?: string;
  check?: string;
}

/** The error for a list that can't be read. `where` is its name, with the place if there is one. */
export function unreadableList(where: string, cause: string, hint?: string): LmctlError {
  return new LmctlError("invalid", `Cannot read tasks from ${where}: ${cause}`, { hint });
}
