import {
  type FlowState,
  listRuns,
  PLANNING,
  replyOfStep,
  runStateIn,
  stagesOf,
  type StepView,
  SYNTHESIS,
  teamOfRun,
} from "../../team/flow/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { excerpt } from "../../team/words.ts";
import type { FlowsView, Step } from "./shapes.ts";

const MOST_RUNS = 30;
const MOST_CHARS = 4000;

type Placed = StepView & Pick<Step, "agent" | "task" | "after">;

/** The latest runs, and one's graph: by default the latest. */
export function flowsView(caller: Caller, id: string | null): FlowsView {
  const latest = listRuns(caller, MOST_RUNS);
  const runs = latest.map(({ id, task, startedAt, running }) => ({
    id: String(id),
    task: excerpt(task, 200),
    startedAt: new Date(startedAt).toISOString(),
    running,
  }));
  const run = latest.find((run) => String(run.id) === id) ?? latest.at(0);
  const flow = run && runStateIn(caller, run.folder);
  if (!flow) return { runs, shown: null };

  const step = (placed: Placed): Step => {
    const { id, agent, after, state, durationMs, costUsd, costEstimated, note } = placed;
    const [task, reply] = [placed.task, replyOfStep(caller, run, id)]
      .map((text) => excerpt(text, MOST_CHARS));
    return { id, agent, task, after, state, durationMs, costUsd, costEstimated, note, reply };
  };
  const { folder, costUsd, costEstimated } = flow;
  const team = teamOfRun(caller, run);
  const stages = stagesIn(flow).map((stage) => stage.map(step));
  return { runs, shown: { id: String(run.id), folder, team, costUsd, costEstimated, stages } };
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
