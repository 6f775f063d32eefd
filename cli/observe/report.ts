import { mergeCommands } from "../../team/backlog/task/mod.ts";
import { LmctlError } from "../../team/error.ts";
import { commitMessageOf, type Report, reportOf } from "../../team/observe/mod.ts";
import { findTeamfile } from "../../team/members/teamfile/mod.ts";
import { type Caller, isOperator, senderOf } from "../../team/programs/runtime/mod.ts";
import { isoTime } from "../../team/time.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { lookAtBranches } from "../task/view.ts";
import { ageIn } from "./age.ts";
import { changesAsMarkdown } from "./changes_markdown.ts";
import { pageAsMarkdown } from "./markdown.ts";
import { reportPage } from "./report_page.ts";
import { pageOnScreen } from "./screen.ts";
import { flowStatusJson, needJson, runningTurnJson, taskRunJson } from "./status_json.ts";

const NIGHT_MS = 12 * 60 * 60 * 1000;
const NO_SANDBOX = "The sandbox is off, so checks, set-ups and agents' code run unconfined";

export default defineCommand({
  usage: "[FILE]",
  about: "It covers the tasks, flows and chats of one team or of all, on one screen. A failed " +
    "task shows until it is retried or dropped, however old it is.",
  examples: ["lmctl report", "lmctl report team.lmctl --since 2d --markdown"],
  flags: {
    since: { value: "DURATION", help: "How far back to look (default 12h)" },
    markdown: { help: "Print Markdown. With FILE, only the changes, as for a pull request" },
    json: JSON_FLAG,
  },
  arity: [0, 1],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    if (args.has("json") && args.has("markdown")) {
      throw new LmctlError("usage", "Give --json or --markdown, and not both");
    }
    const since = Math.max(0, Date.now() - (ageIn(args, "since") ?? NIGHT_MS));
    const caller = await open();
    const [named] = args.positionals.map((file) => findTeamfile(caller, file));
    const team = senderOf(caller)?.team ?? named;
    if (named !== undefined && named !== team) {
      throw new LmctlError("access_denied", "A member can see only its own team's report");
    }
    await lookAtBranches(channel, caller, team);
    const report = reportOf(caller, { since, cwd, team });
    if (named && args.has("markdown")) {
      const messageOf = (id: string): string | null => commitMessageOf(caller, named, id);
      return printLines(channel, changesAsMarkdown(report, messageOf));
    }
    const { sandbox } = caller.runtime.settings;
    if (args.has("json")) return printJson(channel, { ...reportJson(report), sandbox });
    const merges = isOperator(caller) ? await mergesFor(caller, report, cwd) : [];
    const page = { ...reportPage(report, cwd), merges, warning: sandbox ? undefined : NO_SANDBOX };
    printLines(
      channel,
      args.has("markdown") ? pageAsMarkdown(page) : pageOnScreen(page, channel.columns),
    );
  },
});

async function mergesFor(caller: Caller, { tasks }: Report, cwd: string): Promise<string[]> {
  const toTake = tasks.filter(({ state, taken }) => state === "landed" && !taken);
  const teams = [...new Set(toTake.map(({ team }) => team))];
  // `lookAtBranches` has warned of a repository that can't be read.
  const found = await Promise.all(
    teams.map((team) => mergeCommands(caller, team, cwd).catch(() => [])),
  );
  return [...new Set(found.flat())];
}

function reportJson(report: Report): object {
  const { since, needsYou, tasks, queued, flows, chats, taskRuns, turns, spent } = report;
  return {
    since: isoTime(since),
    needsYou: needsYou.map(needJson),
    tasks: tasks.map((task) => ({ ...task, endedAt: isoTime(task.endedAt) })),
    queued,
    dropped: report.dropped,
    flakes: report.flakes,
    flows: flows.map(flowStatusJson),
    chats,
    taskRuns: taskRuns.map(taskRunJson),
    turns: turns.map(runningTurnJson),
    spent,
  };
}
