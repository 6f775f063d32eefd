import type { MessageRow } from "../../base/store/mod.ts";

/**
 * The most that one turn takes from a lane. No provider says how long a prompt may be, so this is
 * a small part of a usual context window: about 25,000 tokens.
 */
const BATCH_BYTES = 100_000;
/** What the line above a message takes in the prompt. */
const HEADING_BYTES = 50;

export interface Batch {
  messages: MessageRow[];
  /** The messages that stay in the lane for a later turn. */
  left: MessageRow[];
}

/**
 * The first messages of a lane that fit in one turn. A message that is too long to go with any
 * other has a turn of its own, so it is never put `inChat`, whose own text it might make fail.
 */
export function batchOf(queued: readonly MessageRow[], { inChat }: { inChat: boolean }): Batch {
  let size = 0;
  let bytes = 0;
  for (const message of queued) {
    bytes += message.bytes + HEADING_BYTES;
    if (bytes > BATCH_BYTES && (inChat || size > 0)) break;
    size++;
  }
  return { messages: queued.slice(0, size), left: queued.slice(size) };
}
