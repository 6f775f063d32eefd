import type { LaneStatus, Status, TeamStatus, TurnStatus } from "../../team/observe/mod.ts";
import { shortPath } from "../../team/platform/mod.ts";
import { labelOf } from "../../team/teamfile/mod.ts";
import { formatDuration, localTime } from "../../team/time.ts";
import { count } from "../../team/words.ts";
import { nameOf } from "../mail/message_view.ts";
import { ago, stateText } from "../output/cells.ts";
import { fit, table, widthOf, wrap } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";
import { relayLine } from "./relay_view.ts";

interface View {
  cwd: string;
  columns: number;
}

export function statusLines(status: Status, view: View): Text[] {
  const [{ viewer }, { columns }] = [status, view];
  const section = (heading: string, lines: Text[]): Text[] =>
    lines.length > 0 ? [styled("bold", heading), ...lines.map((line) => ["  ", line]), ""] : [];
  const waits = status.waits.map(({ sender, member, since, pid }): Text => [
    `${nameOf(sender)} waits for ${nameOf(member)}`,
    styled("dim", `  ${formatDuration(Date.now() - since)}, pid ${pid}`),
  ]);
  const teams = status.teams.flatMap((team) => teamLines(team, view));
  return [
    ...viewer ? [`You are ${labelOf(viewer)}.`, ""] : [],
    ...section(
      "Teams",
      teams.length > 0 ? teams : ["None in this period. `lmctl plan` writes one."],
    ),
    ...section(
      "Running",
      table(treeRows(status.turns)).map((line) => fit(line, columns - 2)),
    ),
    ...section("Waiting", waits),
    ...section("Lanes", status.lanes.flatMap((lane) => laneLines(lane, columns))),
    relayLine(status.relay),
  ];
}

function teamLines({ path, usedAt, members, problem }: TeamStatus, view: View): Text[] {
  const states = [...Map.groupBy(members, ({ state }) => state)]
    .map(([state, group], i): Text => [i ? ", " : "", `${group.length} `, stateText(state)]);
  const notes = members.flatMap(({ member, state, errorKind, resetAt }) => {
    if (state !== "failed") return [];
    const limited = resetAt && resetAt > Date.now();
    const why = limited ? `usage limit until ${localTime(resetAt)}` : errorKind;
    return `${member.alias}: ${why}`;
  });
  const summary = [states, states.length > 0 ? "  " : "", styled("dim", ago(usedAt))];
  return [
    ...titled(shortPath(path, view.cwd), summary, view.columns),
    ...[...notes, ...problem ? [problem] : []].flatMap((note) => indented(note, view.columns)),
  ];
}

function treeRows(turns: readonly TurnStatus[]): Text[][] {
  const rows = (turn: TurnStatus, indent: string): Text[][] => [
    [
      `${indent}${nameOf(turn.member)}`,
      formatDuration(Date.now() - turn.since),
      styled("dim", indent ? "" : `${turn.kind}, pid ${turn.pid}`),
      styled("dim", turn.doing),
    ],
    ...turns.filter(({ parentId }) => parentId === turn.id)
      .flatMap((child) => rows(child, indent ? `  ${indent}` : "└ ")),
  ];
  return turns.filter((turn) => !turns.some(({ id }) => id === turn.parentId)).flatMap((t) =>
    rows(t, "")
  );
}

function laneLines(
  { sender, receiver, messages, state, reason }: LaneStatus,
  columns: number,
): Text[] {
  const { name: first, errorKind } = messages.find((m) => m.state === "failed") ?? messages[0];
  const again = errorKind === "budget_exceeded" ? `${first} --max-turns 1` : first;
  const steps: Partial<Record<LaneStatus["state"], string>> = {
    stalled: `Deliver it with \`lmctl mail deliver ${first}\`.`,
    failed:
      `Try again with \`lmctl mail deliver ${again}\`, or drop it with \`lmctl mail cancel ${first}\`.`,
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
