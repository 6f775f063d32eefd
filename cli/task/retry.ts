import { listTasks, retryTask, showTask } from "../../team/backlog/task/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { printRunHint, TASK_FLAGS, taskJson } from "./view.ts";

export default defineCommand({
  usage: 'ID... ["NOTE"]',
  about:
    "It goes on in the same session and folder, with new rounds. A landed task is revised as " +
    "the note says, and a dropped one's commit comes back with no turn if there is no note. The " +
    "tasks that it blocked are queued again too. A task that is blocked only by one that changed " +
    "nothing goes ahead.",
  examples: ['lmctl task retry t3 "Keep the old API working"', "lmctl task retry t4 t7"],
  flags: TASK_FLAGS,
  arity: [1, Infinity],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const team = args.text("team");
    const { ids, note } = idsAndNote(caller, args.positionals, team);
    for (const id of ids) await retryTask(caller, { id, team }, note);
    const tasks = listTasks(caller, team).filter(({ id }) => ids.includes(id));
    if (args.has("json")) {
      const [first] = tasks.length === 1 ? tasks.map(taskJson) : [];
      return printJson(channel, { ...first, tasks: tasks.map(taskJson) });
    }
    for (const { id, state, branch, reason } of tasks) {
      const why = state === "blocked" ? `: ${reason}` : " again";
      channel.out(state === "landed" ? `${id} stays on ${branch}` : `${id} is ${state}${why}`);
    }
    if (tasks.some(({ state }) => state === "queued")) printRunHint(channel, caller, args);
  },
});

/** The last word is the note, unless it is a task's id too. */
function idsAndNote(
  caller: Caller,
  words: readonly string[],
  team?: string,
): { ids: string[]; note?: string } {
  const last = words[words.length - 1];
  const isId = words.length === 1 ||
    listTasks(caller, team).some(({ id }) => id.toLowerCase() === last.toLowerCase());
  const ids = (isId ? words : words.slice(0, -1)).map((id) => showTask(caller, { id, team }).id);
  return { ids: [...new Set(ids)], note: isId ? undefined : last };
}
