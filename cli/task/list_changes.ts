/** What reading a list did to the backlog, or would do. */
import type { ListChanges, TaskView } from "../../team/backlog/task/mod.ts";
import { count, excerpt, someOf } from "../../team/words.ts";
import type { Arguments } from "../arguments.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { taskCommand, taskJson } from "./view.ts";

const MOST_SHOWN = 30;
const MOST_FINISHED_SHOWN = 5;

export function printListChanges(
  channel: Channel,
  changes: ListChanges,
  { args, source, more }: {
    args: Arguments<"team" | "json" | "dry-run">;
    source: string;
    /** Further fields for `--json`. */
    more?: object;
  },
): void {
  const { added, updated, dropped, started, gone, known, passedOver } = changes;
  const isDry = args.has("dry-run");
  for (const line of warnings(changes, args)) channel.err(line);
  if (args.has("json")) {
    const lists = Object.entries({ updated, dropped, started, gone })
      .map(([name, tasks]) => [name, idsOf(tasks)]);
    const tasks = added.map(taskJson);
    return printJson(channel, {
      added: added.length,
      known,
      tasks,
      ...Object.fromEntries(lists),
      passedOver,
      ...more,
    });
  }
  // A dry run is for reading the whole list.
  const some = (rows: Text[][], most: number): Text[][] =>
    isDry || rows.length <= most
      ? rows
      : [...rows.slice(0, most), ["", styled("dim", `and ${rows.length - most} more`)]];
  const rows = (tasks: TaskView[], did: string, would: string): Text[][] =>
    some(
      tasks.map((task) => [[`${isDry ? would : did} `, styled("bold", task.id)], described(task)]),
      MOST_SHOWN,
    );
  const finished = passedOver.map((
    { title, reason },
  ) => [styled("dim", "Passed over"), styled("dim", `${excerpt(title, 100)} (${reason})`)]);
  printLines(
    channel,
    table([
      ...rows(added, "Added", "Would add"),
      ...rows(updated, "Updated", "Would update"),
      ...rows(dropped, "Dropped", "Would drop"),
      ...some(finished, MOST_FINISHED_SHOWN),
    ]),
  );
  channel.out(
    [
      `${count(added.length, "new task")} in ${source}`,
      updated.length > 0 && `${updated.length} updated`,
      known > 0 && `${known} had been added before`,
      passedOver.length > 0 && `${passedOver.length} passed over as finished or set aside`,
      isDry && "nothing was changed",
    ].filter(Boolean).join("; "),
  );
}

function described({ title, after, issue }: TaskView): Text {
  const notes = [after.length > 0 && `after ${someOf(after, 5)}`, issue && `closes #${issue}`]
    .filter(Boolean);
  return notes.length > 0 ? [title, styled("dim", ` (${notes.join("; ")})`)] : title;
}

function warnings({ started, gone }: ListChanges, args: Arguments<"team">): Text[] {
  const lines: Text[] = [];
  if (started.length > 0) {
    const what = "different in the list, but not updated, having already started";
    const retry = taskCommand(args, "retry", started[0].id, "WHAT CHANGED");
    lines.push(labelled("warning", `${what}: ${someOf(idsOf(started))}`));
    lines.push(labelled("hint", `once it has ended, ${retry} tells its agent`));
  }
  if (gone.length > 0) {
    lines.push(
      labelled("warning", `no longer in the list, but still queued: ${someOf(idsOf(gone))}`),
    );
    lines.push(labelled("hint", `${taskCommand(args, "drop", gone[0].id)} takes one out`));
  }
  return lines;
}

function idsOf(tasks: readonly TaskView[]): string[] {
  return tasks.map(({ id }) => id);
}
