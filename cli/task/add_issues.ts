/** `task add --issues`. */
import {
  addIssues,
  forgetLabels,
  type IssueRequest,
  warningOfUnvouched,
} from "../../team/backlog/task/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { count, someOf } from "../../team/words.ts";
import type { Arguments } from "../arguments.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { printListChanges } from "./list_changes.ts";
import { printRunHint } from "./view.ts";

export async function addFromIssues(
  request: IssueRequest,
  { channel, caller, args }: {
    channel: Channel;
    caller: Caller;
    args: Arguments<"team" | "json" | "dry-run">;
  },
): Promise<void> {
  const json = args.has("json");
  if (request.label === "") {
    const labels = forgetLabels(caller, request);
    if (json) return printJson(channel, { forgotten: labels });
    return channel.out(`The team's runs no longer follow ${someOf(labels) || "any label"}`);
  }
  const { commentsLeftOut, unvouched, ...changes } = await addIssues(caller, request);
  for (const each of unvouched) channel.err(labelled("warning", warningOfUnvouched(each)));
  const source = `the issues labelled ${request.label}`;
  printListChanges(channel, changes, { args, source, more: { commentsLeftOut, unvouched } });
  if (json) return;
  if (commentsLeftOut > 0) {
    channel.out(
      `${count(commentsLeftOut, "comment")} left out: only those of people who may write count`,
    );
  }
  if (changes.added.length > 0 && !request.dryRun) printRunHint(channel, caller, args);
}
