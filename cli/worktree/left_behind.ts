import { count, someOf } from "../../team/words.ts";
import type { Merge } from "../../team/members/worktree/mod.ts";
import type { Channel } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export function warnOfLeftBehind(
  channel: Channel,
  alias: string,
  position: Pick<Merge, "leftBehind" | "branch" | "worktree">,
): void {
  const { worktree, branch, leftBehind } = position;
  if (leftBehind === 0) return;
  const commits = `${count(leftBehind, "commit")} on ${worktree.branch}`;
  channel.err(labelled("warning", `this leaves out ${commits}: ${alias} has moved to ${branch}`));
}

export function noteLeftOut(channel: Channel, leftOut: readonly string[]): void {
  if (leftOut.length === 0) return;
  const what = "what set-up made, and links to folders that git ignores";
  channel.err(labelled("notice", `this leaves out ${what}: ${someOf(leftOut)}`));
}
