/** What the report says, and in which order. */
import { basename, dirname } from "node:path";
import type { ErrorKind } from "../../team/error.ts";
import type {
  FlowStatus,
  Need,
  Report,
  ReportedChat,
  ReportedTask,
} from "../../team/observe/mod.ts";
import { teamName } from "../../team/members/teamfile/mod.ts";
import { formatDuration, localTime } from "../../team/time.ts";
import { count, price, someOf } from "../../team/words.ts";
import { styled } from "../output/text.ts";
import type { Page, Row, Section } from "./screen.ts";
import { howJudged, sizeText, testChanges } from "./task_words.ts";

const MARKS = {
  done: styled("green", "✓"),
  same: styled("dim", "="),
  failed: styled("red", "✗"),
  held: styled("yellow", "!"),
  busy: styled("cyan", "▸"),
  queued: styled("dim", "·"),
};
const FAILURES: Partial<Record<ErrorKind, string>> = {
  check_failed: "check",
  review_rejected: "review",
  merge_conflict: "conflict",
};

/** Puts a team's name before one of its things, where several teams make that needful. */
type Namer = (team: string | null, name: string) => string;

export function reportPage(report: Report, cwd: string): Page {
  const { needsYou, tasks, flows, chats, queued, taskRuns, turns } = report;
  const things = [needsYou, tasks, chats, queued, taskRuns, turns.map(({ member }) => member)];
  const named = teamNamer(things.flat().map(({ team }) => team), cwd);
  const byState = (...states: ReportedTask["state"][]): ReportedTask[] =>
    states.flatMap((state) => tasks.filter((task) => task.state === state));
  const all = "lmctl report --json";
  const sections: Section[] = [
    needsSection(needsYou, { named, all }),
    { heading: "Dropped", rows: report.dropped.map((each) => droppedRow(each, tasks, named)), all },
    landedSection(byState("landed"), { named, all }),
    { heading: "Pull requests", rows: tasks.flatMap((task) => pullRequestRow(task, named)), all },
    {
      heading: "Changed tests",
      rows: tasks.filter(({ changedTests, state }) =>
        changedTests.length > 0 && state !== "dropped"
      )
        // Most honest work changes tests, and a long section is cut short.
        .toSorted((a, b) => Number(b.failsOldTests) - Number(a.failsOldTests))
        .map((task) => changedTestsRow(task, named)),
      all,
    },
    { heading: "Flaky checks", rows: report.flakes.map((flake) => flakeRow(flake, named)), all },
    {
      heading: "Finished",
      rows: [
        ...byState("unchanged").map((task) => taskRow(task, named)),
        ...flows.filter(({ state }) => state === "done").map(flowRow),
        ...chats.filter(({ state }) => state === "answered").map((chat) => chatRow(chat, named)),
      ],
      all,
    },
    {
      heading: "Failed or unfinished",
      rows: [
        ...byState("failed", "blocked").map((task) => taskRow(task, named)),
        ...byState("waiting").filter(({ team }) => !taskRuns.some((run) => run.team === team))
          .map((task) => taskRow(task, named)),
        ...flows.filter(({ state }) => state !== "done" && state !== "running").map(flowRow),
        ...chats.filter(({ state }) => state === "failed" || state === "stopped")
          .map((chat) => chatRow(chat, named)),
        ...queued.filter(({ team }) => !taskRuns.some((run) => run.team === team)).map((each) => (
          {
            mark: MARKS.queued,
            name: named(each.team, "tasks"),
            text: `${each.tasks} queued, with no run`,
          }
        )),
      ],
      all,
    },
    { heading: "Still running", rows: runningRows(report, named), all: "lmctl status" },
  ];
  return {
    title: `Since ${localTime(report.since).slice(0, -3)}: ${summaryOf(report)}`,
    sections: sections.filter(({ rows }) => rows.length > 0),
    footer: spentLine(report.spent),
  };
}

export function needsSection(
  needs: readonly Need[],
  { named, all }: { named: Namer; all: string },
): Section {
  const rows = needs.map(({ kind, team, headline, cause, commands }) => ({
    mark: ["task", "op", "turn"].includes(kind) ? MARKS.failed : MARKS.held,
    name: kind === "teamfile" ? headline : named(team, headline),
    text: cause,
    commands,
  }));
  return { heading: "Needs you", rows, all };
}

/** With one team it adds nothing. Teams whose files have the same name are told by their paths. */
export function teamNamer(teams: readonly (string | null)[], cwd: string): Namer {
  const paths = [...new Set(teams)].filter((team) => team !== null);
  const alike = Map.groupBy(paths, (path) => teamName(path));
  return (team, name) => {
    if (team === null || paths.length < 2) return name;
    const isUnique = alike.get(teamName(team))?.length === 1;
    const folder = dirname(team) === cwd ? "." : basename(dirname(team));
    return `${isUnique ? "" : `${folder}/`}${teamName(team)}: ${name}`;
  };
}

function taskRow(task: ReportedTask, named: Namer): Row {
  const { state, changes, rounds, roundFailures, errorKind } = task;
  const why = task.stopped ? "stopped" : state === "blocked" ? `blocked: ${task.cause}` : errorKind;
  const setbacks = [...new Set(roundFailures)].map((kind) => FAILURES[kind] ?? kind).join(", ");
  const tries = state === "landed" && setbacks ? ` (${setbacks})` : "";
  const fate = state === "landed" && (task.taken ? "taken" : task.cause?.replace(/ when .*/, ""));
  const marks = { landed: MARKS.done, unchanged: MARKS.same, failed: MARKS.failed };
  return {
    mark: state === "landed" || state === "unchanged" || state === "failed"
      ? marks[state]
      : MARKS.held,
    name: named(task.team, task.id),
    text: task.issue === null ? task.title : `#${task.issue} ${task.title}`,
    facts: [
      changes ? sizeText(changes) : why ?? state,
      rounds > 0 ? costText(task) : "",
      // One column for both, since each is rare and an empty one would cost every title its room.
      styled(
        "dim",
        [fate, rounds > 1 && count(rounds, "round") + tries, byWhom(task)].filter(Boolean).join(
          ", ",
        ),
      ),
    ],
  };
}

function droppedRow(
  { team, tasks: ids, command }: Report["dropped"][number],
  tasks: readonly ReportedTask[],
  named: Namer,
): Row {
  const causes = tasks.flatMap((task) =>
    task.team === team && task.state === "dropped" ? task.cause : []
  );
  const text = [...new Set(causes)].join("; ");
  return { mark: MARKS.held, name: named(team, someOf(ids)), text, commands: [command] };
}

function landedSection(
  tasks: readonly ReportedTask[],
  { named, all }: { named: Namer; all: string },
): Section {
  const branches = Map.groupBy(tasks, ({ team, branch }) => named(team, branch ?? ""));
  const ways = [...new Set(tasks.map(howJudged))];
  const rows = [...branches.values()].flat().map((task) => {
    // With one branch, the heading has already named the team.
    const row = taskRow(task, branches.size > 1 ? named : (_, id) => id);
    return ways.length > 1 ? { ...row, facts: [...row.facts ?? [], howJudged(task)] } : row;
  });
  const forAll = ways.length === 1 ? ` (${ways[0]})` : "";
  return { heading: `Landed on ${[...branches.keys()].join(", ")}${forAll}`, rows, all };
}

function pullRequestRow({ team, id, pullRequest, comments }: ReportedTask, named: Namer): Row[] {
  if (!pullRequest) return [];
  const { url, state } = pullRequest;
  const mark = { open: MARKS.busy, merged: MARKS.done, closed: MARKS.queued }[state];
  const facts = [state, comments > 0 ? `${count(comments, "comment")} for you` : ""];
  return [{ mark, name: named(team, id), text: url, isLink: true, facts }];
}

function changedTestsRow(task: ReportedTask, named: Namer): Row {
  const text = testChanges(task);
  const facts = [task.state, task.failsOldTests ? styled("yellow", "fails the old tests") : ""];
  return { mark: MARKS.held, name: named(task.team, task.id), text, facts };
}

/** The cause of a failure is mostly at the end of its output. */
function flakeRow({ team, task, command, output }: Report["flakes"][number], named: Namer): Row {
  const end = output.trim().split(/\s*\n\s*/).slice(-3).join(" | ");
  return { mark: MARKS.held, name: named(team, task ?? "the branch"), text: end || command };
}

function flowRow(flow: FlowStatus): Row {
  const marks = {
    running: MARKS.busy,
    done: MARKS.done,
    stopped: MARKS.held,
    unfinished: MARKS.held,
  };
  const { state, opsDone, ops } = flow;
  return {
    mark: state === "failed" || state === "died" ? MARKS.failed : marks[state],
    name: `flow ${basename(flow.folder)}`,
    text: flow.task,
    facts: [
      `${opsDone} of ${count(ops, "op")}`,
      costText(flow),
      state === "done" || state === "running" ? "" : styled("dim", state),
    ],
  };
}

function chatRow(chat: ReportedChat, named: Namer): Row {
  const { state, turns } = chat;
  return {
    mark: state === "answered" ? MARKS.done : state === "stopped" ? MARKS.held : MARKS.failed,
    name: named(chat.team, chat.member),
    text: chat.outcome,
    facts: [
      state === "stopped" ? state : chat.errorKind ?? "",
      costText(chat),
      styled("dim", byWhom(chat) || count(turns, "turn")),
    ],
  };
}

function runningRows({ taskRuns, flows, turns }: Report, named: Namer): Row[] {
  const mark = MARKS.busy;
  return [
    ...taskRuns.map(({ team, counts, since }) => ({
      mark,
      name: named(team, "task run"),
      text: `${counts.queued ?? 0} queued`,
      facts: [`for ${formatDuration(Date.now() - since)}`],
    })),
    ...flows.filter(({ state }) => state === "running").map(flowRow),
    ...turns.map(({ member, doing, kind, since }) => ({
      mark,
      name: named(member.team, member.alias),
      text: doing || kind,
      facts: [`for ${formatDuration(Date.now() - since)}`],
    })),
    ...taskRuns.flatMap(({ team, tasks }) =>
      tasks.map(({ id, title, state, reason }) => (
        { mark, name: named(team, id), text: reason ?? title, facts: [state] }
      ))
    ),
  ];
}

function byWhom({ turnsBy }: Pick<ReportedTask, "turnsBy">): string {
  const shares = turnsBy.map(({ name, turns }) => `${name} ${turns}`);
  return shares.length > 0 ? `turns: ${shares.join(", ")}` : "";
}

function summaryOf({ needsYou, tasks }: Report): string {
  const states = ["landed", "unchanged", "failed", "blocked", "waiting"].flatMap((state) => {
    const n = tasks.filter((task) => task.state === state).length;
    return n > 0 ? `${n} ${state}` : [];
  });
  const n = needsYou.length;
  const needs = n === 0 ? "nothing needs you" : `${n} ${n === 1 ? "needs" : "need"} you`;
  // A reviewer has let these land, but they are where a weakened test would be.
  const doubtful = tasks.filter((task) =>
    task.state === "landed" && !task.taken && task.failsOldTests
  );
  const toRead = doubtful.length > 0 && `${doubtful.length} landed failing the old tests`;
  return [states.join(", "), toRead, needs].filter(Boolean).join("; ");
}

function spentLine({ turns, costUsd, estimatedTurns, unknownTurns }: Report["spent"]): string {
  if (turns === 0) return "No turns ran, and nothing was spent";
  if (costUsd === null) return `${count(turns, "turn")} ran, at a cost that isn't known`;
  const unknown = unknownTurns > 0 ? `, not counting ${unknownTurns} whose cost isn't known` : "";
  const sum = costText({ costUsd, costEstimated: estimatedTurns > 0 });
  return `Spent ${sum} in ${count(turns, "turn")}${unknown}`;
}

function costText(cost: Pick<ReportedTask, "costUsd" | "costEstimated">): string {
  return cost.costUsd === null ? "" : price(cost);
}
