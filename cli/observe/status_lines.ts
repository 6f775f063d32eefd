import {
  capText,
  deliverCommand,
  type FlowStatus,
  headOfLane,
  type LaneStatus,
  type Need,
  type Status,
  type TaskRunStatus,
  type TeamStatus,
  TURN_KINDS,
  type TurnStatus,
} from "../../team/observe/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { labelOf } from "../../team/members/teamfile/mod.ts";
import { formatDuration, localTime } from "../../team/time.ts";
import { count } from "../../team/words.ts";
import { nameOf } from "../mail/message_view.ts";
import { ago, shownState, stateText } from "../output/cells.ts";
import { fit, table, widthOf, wrap } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";
import { limitLines } from "./limit_view.ts";
import { relayLine } from "../serve/view.ts";
import { needsSection, teamNamer } from "./report_page.ts";
import { sectionLines } from "./screen.ts";
import { placeInQueue } from "./task_words.ts";

interface View {
  cwd: string;
  columns: number;
}

export interface Overview extends Status {
  needs: Need[];
}

const MOST_NEEDS = 5;

export function statusLines(status: Overview, view: View): Text[] {
  const [{ viewer }, { columns }] = [status, view];
  const section = (heading: string, lines: Text[]): Text[] =>
    lines.length > 0 ? [styled("bold", heading), ...lines.map((line) => ["  ", line]), ""] : [];
  const waits = status.waits.map(({ sender, member, since, pid }): Text => [
    `${nameOf(sender)} waits for ${nameOf(member)}`,
    runFacts(since, pid),
  ]);
  const teams = status.teams.flatMap((team) => teamLines(team, view));
  // A lane that needs a person has its command under "Lanes".
  const inLanes = new Set(status.lanes.flatMap(({ messages }) => messages.map(({ name }) => name)));
  const needs = status.needs.filter(({ message = "" }) => !inLanes.has(message));
  const named = teamNamer(status.teams.map(({ path }) => path), view.cwd);
  const needed = needsSection(needs, { named, all: "lmctl report" });
  const runs = [
    ...status.taskRuns.flatMap((run) => taskRunLines(run, view)),
    ...status.flows.flatMap((flow) => flowLines(flow, view)),
  ];
  const lines = [
    ...viewer ? [`You are ${labelOf(viewer)}.`, ""] : [],
    ...needs.length > 0 ? [...sectionLines(needed, { columns, brief: false }, MOST_NEEDS), ""] : [],
    ...section(
      "Teams",
      teams.length > 0 ? teams : ["None in this period. `lmctl plan` writes one."],
    ),
    ...section("Runs", runs.map((line) => fit(line, columns - 2))),
    ...section(
      "Running",
      table(treeRows(status.turns)).map((line) => fit(line, columns - 2)),
    ),
    ...section("Waiting", waits),
    ...section("Caps", status.caps.map((cap) => named(cap.team ?? null, capText(cap)))),
    ...section("Limits", limitLines(status)),
    ...section("Lanes", status.lanes.flatMap((lane) => laneLines(lane, columns))),
  ];
  // With the queue off and no mail, a relay that isn't running is missed by nobody.
  const relayMatters = status.relay || status.queueIsOn || status.lanes.length > 0;
  return relayMatters ? [...lines, relayLine(status.relay)] : lines.slice(0, -1);
}

function teamLines(team: TeamStatus, view: View): Text[] {
  const { path, usedAt, members, problem, taskCounts } = team;
  const states = [...Map.groupBy(members, shownState)]
    .map(([state, group], i): Text => [i ? ", " : "", `${group.length} `, stateText(state)]);
  const notes = members.flatMap(({ member, state, errorKind, resetAt, stopped }) => {
    if (!errorKind || stopped || state === "unseeded") return [];
    const limited = resetAt && resetAt > Date.now();
    const why = limited ? `usage limit until ${localTime(resetAt)}` : errorKind;
    return `${member.alias}: ${why}`;
  });
  const atWork = members.filter(({ tasks }) => tasks.length > 0).map(({ member, tasks }) =>
    `${member.alias} works on ${tasks.map(({ id }) => id).join(", ")}`
  );
  const tasks = countsText(taskCounts);
  if (tasks) notes.push(`Tasks: ${tasks}. \`lmctl report\` tells more`);
  const summary = [states, states.length > 0 ? "  " : "", styled("dim", ago(usedAt))];
  return [
    ...titled(shortPath(path, view.cwd), summary, view.columns),
    ...[...atWork, ...notes, ...problem ? [problem] : []].flatMap((note) =>
      indented(note, view.columns)
    ),
  ];
}

function taskRunLines({ team, pid, since, counts, tasks }: TaskRunStatus, { cwd }: View): Text[] {
  const rest = countsText(counts);
  const rows = tasks.map((task) => [
    `  ${task.id}`,
    [stateText(task.state), task.rounds > 1 ? `, round ${task.rounds}` : ""],
    task.reason ?? task.title,
    placeInQueue(task),
  ]);
  return [
    [`Tasks of ${shortPath(team, cwd)}`, rest && `  ${rest}`, runFacts(since, pid)],
    ...table(rows),
  ];
}

function countsText(counts: TeamStatus["taskCounts"]): string {
  return (["landed", "unchanged", "failed", "blocked", "queued"] as const)
    .flatMap((state) => counts[state] ? `${counts[state]} ${state}` : []).join(", ");
}

function flowLines(flow: FlowStatus, { cwd }: View): Text[] {
  const { folder, opsDone, ops, since, pid, openSteps } = flow;
  const done = ops > 0 ? `${opsDone} of ${count(ops, "op")} done` : "planning";
  const rows = openSteps.filter(({ state }) => state === "running" || state === "waiting")
    .map(({ id, state, note }) => [`  ${id}`, stateText(state), note ?? ""]);
  return [[`Flow ${shortPath(folder, cwd)}  ${done}`, runFacts(since, pid)], ...table(rows)];
}

function runFacts(since: number, pid: number | null): Text {
  return styled("dim", `  ${formatDuration(Date.now() - since)}, pid ${pid}`);
}

function treeRows(turns: readonly TurnStatus[]): Text[][] {
  const rows = (turn: TurnStatus, indent: string): Text[][] => [
    [
      `${indent}${nameOf(turn.member)}`,
      formatDuration(Date.now() - turn.since),
      styled("dim", [
        (TURN_KINDS[turn.kind].judging && TURN_KINDS[turn.kind].shownAs) ??
          (indent ? "" : turn.kind),
        indent ? "" : `, pid ${turn.pid}`,
      ]),
      styled("dim", [turn.standIn ? `on ${turn.standIn}  ` : "", turn.doing]),
    ],
    ...turns.filter(({ parentId }) => parentId === turn.id)
      .flatMap((child) => rows(child, indent ? `  ${indent}` : "└ ")),
  ];
  return turns.filter((turn) => !turns.some(({ id }) => id === turn.parentId)).flatMap((t) =>
    rows(t, "")
  );
}

function laneLines(
  lane: LaneStatus,
  columns: number,
): Text[] {
  const { sender, receiver, messages, state, reason } = lane;
  const [first, deliver] = [headOfLane(lane).name, deliverCommand(lane)];
  const steps: Partial<Record<LaneStatus["state"], string>> = {
    stalled: `Deliver it with \`${deliver}\`.`,
    failed: `Try again with \`${deliver}\`, or drop it with \`lmctl mail cancel ${first}\`.`,
    undeliverable: `Mend the teamfile, or drop it with \`lmctl mail cancel ${first}\`.`,
  };
  const size = `${count(messages.length, "message")}, `;
  return [
    ...titled(`${labelOf(sender)} → ${labelOf(receiver)}`, [size, stateText(state)], columns),
    ...[reason, steps[state] ?? ""].flatMap((note) => indented(note, columns)),
  ];
}

/** A title and its summary, on one line if they fit. */
function titled(title: string, summary: Text, columns: number): Text[] {
  const line = [title, "  ", summary];
  return widthOf(line) <= columns - 2 ? [line] : [title, ["  ", summary]];
}

function indented(note: string, columns: number): string[] {
  return wrap(note, columns - 4).map((line) => `  ${line}`);
}
