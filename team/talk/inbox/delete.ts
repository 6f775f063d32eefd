import { LmctlError } from "../../error.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { removeInbox } from "../../base/store/mod.ts";
import { findInbox } from "./find.ts";
import type { Inbox } from "./inbox.ts";

/** A mistyped name such as `b` is likely to be the start of some id. */
const SHORTEST_PREFIX = 4;

/** Removes an inbox and its thread, and gives it as it was. */
export async function deleteInbox(caller: Caller, word: string): Promise<Inbox> {
  if (caller.turn && caller.turn.grant.access !== "full") {
    throw new LmctlError("access_denied", "Deleting a team from a turn needs access=full", {
      hint: "ask the operator to do it",
    });
  }
  const inbox = await findInbox(caller, word);
  if (word.length < SHORTEST_PREFIX && ![inbox.id, inbox.name].includes(word)) {
    throw new LmctlError("invalid", `No team is named "${word}", so none was deleted`, {
      hint: `for '${inbox.name}', give its id: ${inbox.id}`,
    });
  }
  removeInbox(caller.runtime.store, inbox.id);
  return inbox;
}
