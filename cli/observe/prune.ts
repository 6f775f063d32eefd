import { LmctlError } from "../../team/error.ts";
import { prune, type Pruned } from "../../team/observe/maintenance/mod.ts";
import { isoTime, localTime } from "../../team/time.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { compact } from "../output/layout.ts";
import { ageIn } from "./age.ts";

export default defineCommand({
  usage: "--older-than DURATION",
  about:
    "Queued, parked and unread mail stays, as do replies that are still owed, running turns, " +
    "each member's latest turn, tasks, unfinished flows, worktrees and flow folders. `lmctl cost` no " +
    "longer counts a turn that was removed. Tasks that are over lose their candidates and the " +
    "logs of their checks, so a dropped task's work goes for good. Old package caches go too.",
  examples: ["lmctl prune --older-than 30d --dry-run"],
  flags: {
    "older-than": { value: "DURATION", help: "Remove what ended longer ago than this" },
    "dry-run": { help: "Only count what would be removed" },
    "json": JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, inTurn, caller }): Promise<void> {
    if (inTurn) throw new LmctlError("access_denied", "History is pruned by a person, not a turn");
    const age = ageIn(args, "older-than");
    if (age === undefined) throw new LmctlError("usage", "--older-than is missing");
    const before = Math.max(0, Date.now() - age);
    const dryRun = args.has("dry-run");
    const pruned = await prune(await caller(), { before, dryRun });
    if (args.has("json")) printJson(channel, { dryRun, before: isoTime(before), ...pruned });
    else channel.out(summary(pruned, localTime(before)));
  },
});

function summary(pruned: Pruned, before: string): string {
  const { turns, messages, inboxMessages, flows, leftovers, freedBytes } = pruned;
  const counts = {
    turn: turns,
    message: messages,
    "inbox message": inboxMessages,
    "flow record": flows,
    leftover: leftovers,
  };
  const what = Object.entries(counts).filter(([, n]) => n > 0).map(([noun, n]) => count(n, noun));
  if (what.length === 0) return `Nothing to remove from before ${before}`;
  const verb = freedBytes === null ? "Would remove" : "Removed";
  const freed = freedBytes ? `; freed ${compact(freedBytes)}B` : "";
  return `${verb} ${what.join(", ")} from before ${before}${freed}`;
}
