import {
  type FlowState,
  listRuns,
  PLANNING,
  replyOfStep,
  resumeCommand,
  runById,
  runStateIn,
  type RunSummary,
  stagesOf,
  type StepView,
  SYNTHESIS,
  teamOfRun,
} from "../../team/backlog/flow/mod.ts";
import { liveFlowIds, outcomeOfRun } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { excerpt } from "../../team/words.ts";
import type { FlowsView, RunView, Step } from "./shapes.ts";
import { withWholePaths } from "./whole_paths.ts";

const MOST_RUNS = 30;
const MOST_CHARS = 4000;

type Placed = StepView & Pick<Step, "agent" | "task" | "after">;

/** The live runs and the latest, and one's graph: by default the latest. That one is listed however old it is. */
export function flowsView(caller: Caller, id: string | null): FlowsView {
  const live = liveFlowIds(caller).reverse().flatMap((id) => runById(caller, id) ?? []);
  const latest = [...live, ...listRuns(caller, MOST_RUNS).filter(({ running }) => !running)];
  const run = id === null ? latest.at(0) : findRun(caller, id);
  const listed = run && !latest.some(({ id }) => id === run.id) ? [...latest, run] : latest;
  const runs = listed.map(({ id, folder, task, startedAt, running }) => ({
    id: String(id),
    task: excerpt(task, 200),
    startedAt: new Date(startedAt).toISOString(),
    running,
    outcome: outcomeOfRun(caller, folder),
  }));
  const flow = run && runStateIn(caller, run.folder);
  return { runs, shown: flow ? runView(caller, run, flow) : null };
}

export function findRun(caller: Caller, id: string): RunSummary | undefined {
  return /^\d{1,15}$/.test(id) ? runById(caller, Number(id)) : undefined;
}

function runView(caller: Caller, run: RunSummary, flow: FlowState): RunView {
  const team = teamOfRun(caller, run);
  const step = (placed: Placed): Step => {
    const { id, agent, task, after, state, durationMs, costUsd, costEstimated } = placed;
    const note = placed.note && withWholePaths(placed.note, team);
    const whole = replyOfStep(caller, run, id);
    const reply = { reply: excerpt(whole, MOST_CHARS), replyCut: whole.length > MOST_CHARS };
    return { id, agent, task, after, state, durationMs, costUsd, costEstimated, note, ...reply };
  };
  const { folder, costUsd, costEstimated } = flow;
  const stages = stagesIn(flow).map((stage) => stage.map(step));
  const isWell = ["running", "done"].includes(outcomeOfRun(caller, folder));
  const trouble = isWell ? null : troubleOf(flow, stages.flat());
  const resume = isWell ? null : resumeCommand(caller, folder, { anywhere: true });
  return { id: String(run.id), folder, team, costUsd, costEstimated, stages, trouble, resume };
}

/** Why a run ended before it was done. It is whole, since a check's output ends with the failure. */
function troubleOf({ error }: FlowState, steps: Step[]): string | null {
  const step = steps.find(({ state }) => state === "failed") ??
    steps.find(({ state }) => state === "interrupted");
  return error?.message ?? (step ? `${step.id}: ${step.note ?? step.state}` : null);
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
