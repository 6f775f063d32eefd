import { join } from "node:path";
import {
  type FlowSettings,
  type FlowState,
  flowState,
  PLANNING,
  stagesOf,
  type StepView,
  SYNTHESIS,
  TEAM_FILE,
} from "../../team/flow/mod.ts";
import { isAlive } from "../../team/locks/mod.ts";
import { flowJson, recentFlowRuns, stepReply, type Store } from "../../team/store/mod.ts";
import { excerpt } from "../../team/words.ts";
import type { FlowsView, Step } from "./shapes.ts";

const MOST_RUNS = 30;
const MOST_CHARS = 4000;

type Placed = StepView & Pick<Step, "agent" | "task" | "after">;

/** The latest runs, and one's graph: by default the latest. */
export function flowsView(store: Store, id: string | null): FlowsView {
  const rows = recentFlowRuns(store, MOST_RUNS);
  const runs = rows.map(({ id, task, startedAt, owner }) => ({
    id: String(id),
    task: excerpt(task, 200),
    startedAt: new Date(startedAt).toISOString(),
    running: owner !== null && isAlive(owner),
  }));
  const row = rows.find((row) => String(row.id) === id) ?? rows.at(0);
  const flow = row && flowState(store, row.folder);
  if (!flow) return { runs, shown: null };

  const step = (placed: Placed): Step => {
    const { id, agent, after, state, durationMs, costUsd, costEstimated, note } = placed;
    const [task, reply] = [placed.task, stepReply(store, [row.id, id]) ?? ""]
      .map((text) => excerpt(text, MOST_CHARS));
    return { id, agent, task, after, state, durationMs, costUsd, costEstimated, note, reply };
  };
  const { folder, costUsd, costEstimated } = flow;
  const settings: Partial<FlowSettings> = JSON.parse(flowJson(store, row.id).settings);
  const team = settings.teamfile ?? join(folder, TEAM_FILE);
  const stages = stagesIn(flow).map((stage) => stage.map(step));
  return { runs, shown: { id: String(row.id), folder, team, costUsd, costEstimated, stages } };
}

/** The ops in stages, between the orchestrator's own steps. */
function stagesIn({ ops, planning, synthesis, task }: FlowState): Placed[][] {
  const agent = "orchestrator";
  const last = ops.map(({ id }) => id).filter((id) => !ops.some(({ after }) => after.includes(id)));
  const middle = stagesOf(ops).map((stage, i) =>
    ops.filter((op) => stage.includes(op))
      .map((op) => planning && i === 0 ? { ...op, after: [PLANNING] } : op)
  );
  return [
    ...planning ? [[{ ...planning, agent, task, after: [] }]] : [],
    ...middle,
    ...synthesis
      ? [[{ ...synthesis, id: SYNTHESIS, agent, task: "Sum up the results", after: last }]]
      : [],
  ];
}
