import { join } from "node:path";
import { type FlowState, PLAN_FILE, SYNTHESIS_FILE } from "../../team/backlog/flow/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { count, price } from "../../team/words.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled } from "../output/text.ts";
import { allSteps, type FlowView, markOf, nameOf, stepJson, timeOf } from "./steps.ts";

/** Prints each step's state, time and cost, and how to go on. Gives the exit code. */
export function printSummary(
  state: FlowState,
  view: FlowView & { resume: string; troubled?: boolean },
): number {
  const { channel, cwd, json, dryRun } = view;
  const steps = allSteps(state);
  const finished = state.plan !== undefined && steps.every(({ state }) => state === "done");
  const ok = dryRun ? state.plan !== undefined || state.running : finished && !view.troubled;
  if (json) printJson(channel, summaryJson(state, ok));
  else if (state.plan && (!dryRun || state.ops.some(({ state }) => state !== "pending"))) {
    printTable(state, view);
  }
  if (json || state.running) return ok ? 0 : 1;

  const folder = shortPath(state.folder, cwd);
  const resume = `\`${view.resume}\``;
  if (ok && !finished) {
    channel.out(`Nothing ran. Edit ${join(folder, PLAN_FILE)} if you like, then run ${resume}`);
  }
  if (ok) return 0;
  for (const { id, state, note, errorKind } of steps) {
    if (state === "failed") channel.err(labelled("error", `${nameOf(id)} (${errorKind}): ${note}`));
  }
  channel.err(labelled("hint", `${resume} goes on from here`));
  return 1;
}

function printTable(state: FlowState, { channel, cwd }: FlowView): void {
  const rows = allSteps(state).map((step) => [
    [markOf(step.state), " ", styled("bold", nameOf(step.id))],
    step.agent ?? "orchestrator",
    markOf(step.state, step.state),
    timeOf(step),
    step.turns > 0 ? price(step) : "",
    styled("dim", (step.state === "failed" ? step.errorKind : step.note) ?? ""),
  ]);
  const done = state.ops.filter(({ state }) => state === "done").length;
  const partly = state.costUsd !== null &&
    allSteps(state).some(({ turns, costUsd }) => turns > 0 && costUsd === null);
  const cost = `${partly ? "at least " : ""}${price(state)}`;
  const summed = state.synthesis?.state === "done";
  const where = shortPath(summed ? join(state.folder, SYNTHESIS_FILE) : state.folder, cwd);
  const total = `${done} of ${count(state.ops.length, "op")} done, cost ${cost}: see ${where}`;
  printLines(channel, ["", ...table(rows, [3, 4]), "", total]);
}

function summaryJson(state: FlowState, ok: boolean): object {
  const { folder, running, planning, synthesis, costUsd, costEstimated } = state;
  return {
    event: "summary",
    status: ok ? "ok" : "error",
    folder,
    running,
    error: state.error,
    ops: state.ops.map(stepJson),
    planning: planning ? stepJson(planning) : null,
    synthesis: synthesis ? stepJson(synthesis) : null,
    costUsd,
    costEstimated,
  };
}
