import { listInboxes, readThread } from "../../team/inbox/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { excerpt } from "../../team/words.ts";
import { inboxJson } from "../inbox/view.ts";

const MOST_MESSAGES = 200;
const MOST_CHARS = 20_000;

/** Every inbox, and the end of one's thread: by default the latest. It marks nothing as read. */
export function inboxView(caller: Caller, id: string | null): object {
  const inboxes = listInboxes(caller);
  const shown = inboxes.find((inbox) => inbox.id === id) ?? inboxes.at(0);
  const thread = shown ? readThread(caller, shown, MOST_MESSAGES) : [];
  return {
    inboxes: inboxes.map(inboxJson),
    shown: shown?.id ?? null,
    messages: thread.map(({ message: { id, from, to, content, timestamp, from_op }, readBy }) => (
      { id, from, to, content: excerpt(content, MOST_CHARS), timestamp, from_op, read_by: readBy }
    )),
  };
}
