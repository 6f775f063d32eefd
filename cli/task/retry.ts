import { listTasks, retryTask, showTask } from "../../team/backlog/task/mod.ts";
import { LmctlError } from "../../team/error.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { printRunHint, TASK_FLAGS, taskJson } from "./view.ts";

export default defineCommand({
  usage: 'ID... | --failed ["NOTE"]',
  about:
    "It goes on in the same session and folder, with new rounds. A landed task is revised as " +
    "the note says, and a dropped one's commit comes back with no turn if there is no note. The " +
    "tasks that it blocked are queued again too. A task that is blocked only by one that changed " +
    "nothing goes ahead.",
  examples: [
    'lmctl task retry t3 "Keep the old API working"',
    "lmctl task retry t4 t7",
    "lmctl task retry --failed --for Expert",
  ],
  flags: {
    failed: { help: "Take all the tasks that have failed" },
    for: { value: "MEMBER", help: "Hand it to this member, in a fresh session" },
    ...TASK_FLAGS,
  },
  arity: [0, Infinity],
  async run(args, { channel, caller: open }): Promise<void> {
    if (args.positionals.length === 0 && !args.has("failed")) {
      throw new LmctlError("usage", "Name a task, or give --failed");
    }
    const caller = await open();
    const team = args.text("team");
    const { ids, note } = idsAndNote(caller, args.positionals, {
      team,
      failed: args.has("failed"),
    });
    for (const id of ids) await retryTask(caller, { id, team, for: args.text("for") }, note);
    const tasks = listTasks(caller, team).filter(({ id }) => ids.includes(id));
    if (args.has("json")) {
      const [first] = tasks.length === 1 && !args.has("failed") ? tasks.map(taskJson) : [];
      return printJson(channel, { ...first, tasks: tasks.map(taskJson) });
    }
    if (tasks.length === 0) channel.out("No task has failed");
    for (const { id, state, branch, reason, member } of tasks) {
      const again = args.has("for") ? ` for ${member}` : " again";
      const why = state === "blocked" ? `: ${reason}` : again;
      channel.out(state === "landed" ? `${id} stays on ${branch}` : `${id} is ${state}${why}`);
    }
    if (tasks.some(({ state }) => state === "queued")) printRunHint(channel, caller, args);
  },
});

/** The last word is the note, unless it is a task's id, or one with a mistyped number. */
function idsAndNote(
  caller: Caller,
  words: readonly string[],
  { team, failed }: { team?: string; failed: boolean },
): { ids: string[]; note?: string } {
  const all = listTasks(caller, team);
  const last = words.at(-1);
  const shapeOf = (word = ""): string => word.toLowerCase().replace(/\d+/g, "0");
  const isId = (words.length === 1 && !failed) ||
    all.some(({ id }) => shapeOf(id) === shapeOf(last));
  const named = (isId ? words : words.slice(0, -1)).map((id) => showTask(caller, { id, team }));
  const tasks = [...named, ...all.filter(({ state }) => failed && state === "failed")];
  return { ids: [...new Set(tasks.map(({ id }) => id))], note: isId ? undefined : last };
}
