import { LmctlError } from "../../team/error.ts";
import {
  KEPT_FLAGS,
  nextRun,
  optionsIn,
  runTasks,
  tally,
  type TaskView,
} from "../../team/backlog/task/mod.ts";
import { parseDeadline } from "../../team/time.ts";
import { price } from "../../team/words.ts";
import { defineCommand } from "../command.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";
import { errorJson, printError } from "../output/errors.ts";
import { table } from "../output/layout.ts";
import { labelled } from "../output/text.ts";
import { CHECK_FLAGS } from "../turns/check_flags.ts";
import { CAP_FLAGS, TIME_FLAGS } from "../turns/limits.ts";
import { OPERATOR_FLAGS, withOperatorFlags } from "../turns/operator_flags.ts";
import { TaskProgress } from "./progress.ts";
import { RUNNER_FLAG } from "./runner_flag.ts";
import { TASK_FLAGS, taskCommand, taskJson, taskRow } from "./view.ts";

export default defineCommand({
  usage: "[ID...]",
  about:
    "Each task gets a fresh session and a git repository of its own. Work that passes its check " +
    "in a clean checkout, and its review, lands as one commit on a branch, and your checkout stays as it is. " +
    "With ids, only those tasks run, and what they need. A run keeps the last one's flags, but for " +
    "--until, --follow, --publish, --detach, --ask and --notify.",
  examples: [
    "lmctl task run --parallel 4 --budget 20 --until 07:00 --detach",
    "lmctl task run t4 --escalate Expert",
  ],
  flags: {
    ...CAP_FLAGS,
    "detach": { help: "Return once the run has started" },
    "parallel": { value: "N", help: "How many agents work at once (default 4)" },
    "checks": { value: "N", help: "How many checks run at once. Default: --parallel" },
    ...RUNNER_FLAG,
    "into": { value: "BRANCH", help: "Where work lands. Default: lmctl/<team>/landed" },
    "base": { value: "REF", help: "What to build on. Default: the branch of the first run" },
    "until": { value: "TIME", help: "Start no task after a time (07:00) or a duration (8h)" },
    "follow": { help: "Wait for new tasks when there are none left" },
    "publish": { help: "Open a pull request for each landed task, and answer CI and reviewers" },
    "allow-failing": { help: "Start even if the check already fails" },
    "no-verify": { help: "Leave out the repository's pre-commit and commit-msg hooks" },
    "escalate": { value: "MEMBER", help: "Who takes over a task that is stuck or out of rounds" },
    "defaults": {
      value: "FLAG,…",
      optional: new RegExp(`^(${KEPT_FLAGS.join("|")})(,|$)`),
      help: "Forget the flags that the last run left, or only these",
    },
    ...CHECK_FLAGS,
    ...OPERATOR_FLAGS,
    ...TIME_FLAGS,
    ...TASK_FLAGS,
    "json": { help: "Print one JSON event a line" },
  },
  arity: [0, Infinity],
  async run(args, { channel, caller: open }): Promise<number> {
    const options = {
      team: args.text("team"),
      ids: args.positionals,
      base: args.text("base"),
      until: untilIn(args.text("until")),
      follow: args.has("follow"),
      publish: args.has("publish"),
      defaults: args.text("defaults")?.split(",") ?? args.has("defaults"),
      ...optionsIn(args),
    };
    const caller = withOperatorFlags(await open(), args);
    const json = args.has("json");
    const listener = new TaskProgress(channel, { json, detach: args.has("detach") });
    const { team, ok, tasks, fault, ...cost } = await runTasks(caller, { ...options, listener })
      .finally(() => listener[Symbol.dispose]());

    const { branches } = listener;
    if (json) {
      const why = fault ? errorJson(fault) : { status: ok ? "ok" : "error" };
      printJson(channel, {
        event: "summary",
        ...why,
        branches,
        ...cost,
        tasks: tasks.map(taskJson),
      });
      return ok ? 0 : 1;
    }
    if (listener.hasStarted) printSummary(channel, tasks, { branches, cost: price(cost) });
    if (fault) printError(channel, fault);
    const failed = tasks.find(({ state }) => state === "failed")?.id;
    const unchanged = tasks.find(({ state }) => state === "unchanged")?.id;
    const hints = [
      failed && `${taskCommand(args, "show", failed)} tells why it failed, and ` +
        `${taskCommand(args, "retry", failed, "NOTE")} queues it again`,
      tasks.some(({ state }) => state === "waiting") &&
      "`lmctl asks` shows what tasks are waiting for, and how to answer",
      !ok && unchanged && `${taskCommand(args, "show", unchanged)} tells why it changed nothing`,
      listener.hasStarted && tasks.some(({ state }) => state === "queued" || state === "waiting") &&
      `\`${nextRun(caller, team).goOn}\` goes on from here`,
    ];
    for (const hint of hints) if (hint) channel.err(labelled("hint", hint));
    return ok ? 0 : 1;
  },
});

/** Of more tasks than this, the summary lists only those that failed. */
const MOST_ROWS = 40;

function printSummary(
  channel: Channel,
  tasks: readonly TaskView[],
  { branches, cost }: { branches: string[]; cost: string },
): void {
  const shown = tasks.filter(({ state }) => tasks.length <= MOST_ROWS || state === "failed");
  const landed = tasks.some(({ state }) => state === "landed");
  const total = `${tally(tasks)}, cost ${cost}${landed ? `: see ${branches.join(", ")}` : ""}`;
  const rows = table(shown.map((task) => taskRow(task)), [4]);
  printLines(channel, tasks.length > 0 ? ["", ...rows, "", total] : ["There are no tasks to run"]);
}

function untilIn(text: string | undefined): number | undefined {
  const until = text === undefined ? undefined : parseDeadline(text, Date.now());
  if (text === undefined || until !== undefined) return until;
  throw new LmctlError(
    "usage",
    `--until is "${text}", but must be a time such as 07:00, or a duration such as 8h`,
  );
}
