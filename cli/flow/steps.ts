/** How a run's steps look, in the live tree, in plain lines and in the summary. */
import {
  type FlowState,
  type Op,
  PLANNING,
  stagesOf,
  type StepView,
  SYNTHESIS,
} from "../../team/backlog/flow/mod.ts";
import { formatDuration, isoTime } from "../../team/time.ts";
import type { Channel } from "../output/channel.ts";
import { type Style, styled, type Text } from "../output/text.ts";

export interface FlowView {
  channel: Channel;
  cwd: string;
  json: boolean;
  dryRun: boolean;
}

/** A step with what it is part of. The orchestrator's have no `agent` or `after`. */
export type Shown = StepView & Partial<Op>;

const LOOKS: Record<StepView["state"], [mark: string, style: Style]> = {
  pending: ["·", "dim"],
  running: ["▸", "cyan"],
  waiting: ["…", "yellow"],
  done: ["✓", "green"],
  failed: ["✗", "red"],
  skipped: ["-", "yellow"],
  interrupted: ["!", "yellow"],
};

export function markOf(state: StepView["state"], mark = LOOKS[state][0]): Text {
  return styled(LOOKS[state][1], mark);
}

export function nameOf(id: string): string {
  return id === PLANNING ? "plan" : id === SYNTHESIS ? "synthesis" : id;
}

export function allSteps({ planning, ops, synthesis }: FlowState): Shown[] {
  return [planning, ...ops, synthesis].filter((step) => step !== undefined);
}

export function timeOf({ durationMs }: StepView): string {
  return durationMs === null ? "" : formatDuration(durationMs);
}

/** The ops as a tree, each under the latest of those that it comes after, with its branch. */
export function treeOf<T extends Op>(ops: readonly T[]): { op: T; branch: string }[] {
  const rank = new Map(stagesOf(ops).flat().map(({ id }, i) => [id, i]));
  const children = Map.groupBy(
    ops,
    ({ after }) => after.toSorted((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0)).at(-1),
  );
  const below = (id: string, indent: string): { op: T; branch: string }[] =>
    (children.get(id) ?? []).flatMap((op, i, { length }) => {
      const last = i === length - 1;
      // A long chain would push every other column off the screen.
      const deeper = indent.length >= 12 ? indent : indent + (last ? "  " : "│ ");
      return [{ op, branch: indent + (last ? "└ " : "├ ") }, ...below(op.id, deeper)];
    });
  return (children.get(undefined) ?? []).flatMap((op) => [{ op, branch: "" }, ...below(op.id, "")]);
}

export function stepJson(step: Shown): object {
  const { id, agent = null, state, turns, durationMs, costUsd, costEstimated, errorKind } = step;
  const [startedAt, endedAt] = [step.startedAt, step.endedAt].map(isoTime);
  const times = { startedAt, endedAt, durationMs };
  return { id, agent, state, turns, ...times, costUsd, costEstimated, errorKind, note: step.note };
}
