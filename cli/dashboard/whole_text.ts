import { LmctlError } from "../../team/error.ts";
import { replyOfStep } from "../../team/backlog/flow/mod.ts";
import { threadEntry } from "../../team/talk/inbox/mod.ts";
import { findRun } from "./flows_view.ts";
import { type PageRequest, required } from "./request.ts";

/** All of a text that a feed cuts short: a message in an inbox, or the reply of a flow's op. */
export function wholeText({ caller, query }: PageRequest): { text: string } {
  const inbox = query.get("inbox");
  if (inbox) {
    const entry = threadEntry(caller, inbox, required(query, "message"));
    if (entry) return { text: entry.message.content };
    throw new LmctlError("invalid", "That message is no longer in the inbox");
  }
  const run = findRun(caller, required(query, "flow"));
  if (run) return { text: replyOfStep(caller, run, required(query, "op")) };
  throw new LmctlError("invalid", "That run is no longer in the store");
}
