/** What the task commands share: their flags, and how a task looks. */
import {
  followBranches,
  nextRun,
  type TaskName,
  type TaskView,
} from "../../team/backlog/task/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { findTeamfile } from "../../team/members/teamfile/mod.ts";
import { isoTime } from "../../team/time.ts";
import { command, count, excerpt, price } from "../../team/words.ts";
import type { Arguments } from "../arguments.ts";
import { JSON_FLAG } from "../command.ts";
import type { Channel } from "../output/channel.ts";
import { placeInQueue } from "../observe/task_words.ts";
import { fit } from "../output/layout.ts";
import { labelled, type Style, styled, type Text } from "../output/text.ts";

export const TASK_FLAGS = {
  team: { value: "FILE", help: "The teamfile. Default: the only one here" },
  json: JSON_FLAG,
};

const TITLE_COLUMNS = 44;
/** Measuring each character of thousands of titles would be most of the time of `task list`. */
const FITS_AS_IT_IS = new RegExp(`^[ -~]{0,${TITLE_COLUMNS}}$`);

const MARKS: Record<TaskView["state"], [string, Style]> = {
  queued: ["·", "dim"],
  running: ["●", "cyan"],
  checking: ["●", "cyan"],
  reviewing: ["●", "cyan"],
  landing: ["●", "cyan"],
  waiting: ["…", "yellow"],
  landed: ["✓", "green"],
  unchanged: ["=", "dim"],
  failed: ["✗", "red"],
  blocked: ["-", "yellow"],
  dropped: ["-", "dim"],
};

export function taskNameIn(args: Arguments<"team">): TaskName {
  return { id: args.positionals[0], team: args.text("team") };
}

/** A task's mark and id, state, title, rounds, cost, and what else there is to say. */
export function taskRow(task: TaskView, mark?: string): Text[] {
  const [usual, style] = MARKS[task.state];
  return [
    [styled(style, mark ?? usual), " ", styled("bold", task.id)],
    styled(style, task.state),
    FITS_AS_IT_IS.test(task.title) ? task.title : fit(task.title, TITLE_COLUMNS),
    task.rounds > 1 ? count(task.rounds, "round") : "",
    task.rounds > 0 ? price(task) : "",
    styled("dim", remarkOn(task)),
  ];
}

/** Its size if it has landed, or else in a few words why not. Its pull request comes first. */
export function remarkOn(task: TaskView): string {
  const { number, state } = task.pullRequest ?? {};
  return [number && `#${number} ${state}`, howItStands(task)].filter(Boolean).join(", ");
}

function howItStands(task: TaskView): string {
  const { state, changes, reason, after } = task;
  const size = changes && `${count(changes.files, "file")} +${changes.added} -${changes.removed}`;
  if (size) return [size, task.taken && "taken", reason].filter(Boolean).join(", ");
  if (reason) return excerpt(reason.split("\n")[0].replace(/^After .*?'s work |:$/g, ""), 100);
  return state === "queued" && after.length > 0 ? `after ${after.join(", ")}` : placeInQueue(task);
}

/** A task as `--json` gives it. */
export function taskJson<Task extends TaskView>(task: Task): object {
  const [createdAt, startedAt, endedAt] = [task.createdAt, task.startedAt, task.endedAt].map(
    isoTime,
  );
  return { ...task, createdAt, startedAt, endedAt };
}

/** A task command that can be pasted, with `--team` if that was needed here. */
export function taskCommand(args: Arguments<"team">, ...words: string[]): string {
  const team = args.text("team");
  return command("task", ...words, ...team === undefined ? [] : ["--team", team]);
}

/** Tells whoever has queued a task how to start it, unless a run will. A member can start none. */
export function printRunHint(channel: Channel, caller: Caller, args: Arguments<"team">): void {
  const { command, isRunning } = nextRun(caller, args.text("team"));
  if (isRunning || caller.turn) return;
  channel.progress(labelled("hint", `no run is going; \`${command}\` starts one`));
}

/** Works out from git what became of landed tasks. If git fails, they are shown as they last stood. */
export function lookAtBranches(channel: Channel, caller: Caller, team?: string): Promise<void> {
  return followBranches(caller, {
    team,
    failed: ({ explanation }) =>
      channel.err(labelled("warning", `cannot tell what became of landed tasks: ${explanation}`)),
  });
}

/** The same for the team that a task command is about. */
export function lookAtTeam(
  channel: Channel,
  caller: Caller,
  args: Arguments<"team">,
): Promise<void> {
  return lookAtBranches(channel, caller, findTeamfile(caller, args.text("team")));
}
