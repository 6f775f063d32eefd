import type { Position } from "../../team/member/mod.ts";
import { count } from "../../team/words.ts";
import type { Channel } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export function warnOfLeftBehind(channel: Channel, alias: string, position: Position): void {
  const { worktree, branch, leftBehind } = position;
  if (leftBehind === 0) return;
  const commits = `${count(leftBehind, "commit")} on ${worktree.branch}`;
  channel.err(labelled("warning", `this leaves out ${commits}: ${alias} has moved to ${branch}`));
}
