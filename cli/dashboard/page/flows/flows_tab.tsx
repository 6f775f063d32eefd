import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { price } from "../../../../team/words.ts";
import type { FlowsView, RunView, Step } from "../../shapes.ts";
import { ago } from "../format.ts";
import { Command } from "../parts/command.tsx";
import { Card, Empty, Loading, Shelf } from "../parts/layout.tsx";
import { Badge, Dot } from "../parts/marks.tsx";
import { Cause, LongText, Reply, Verbatim } from "../parts/text.tsx";
import { linkTo, NOTHING_OPEN } from "../place.ts";
import { state } from "../store.ts";
import { factsOf, Graph, labelOf } from "./graph.tsx";

const NONE_YET = '`lmctl flow PROVIDER "JOB"` turns a job into a plan and runs it. ' +
  "Its graph fills in here as it goes.";

export function FlowsTab(): ComponentChild {
  if (!state.views.flows) return <Loading />;
  const { runs, shown } = state.views.flows;
  if (runs.length === 0 && !state.place.flow) {
    return (
      <Card>
        <Empty title="No flows yet" help={NONE_YET} />
      </Card>
    );
  }
  const items = runs.map(({ id, task, startedAt, outcome }) => ({
    id,
    place: { flow: id, op: "" },
    current: id === (state.place.flow ?? shown?.id),
    title: (
      <>
        <Dot tone={outcome} />
        <b>{task || "A flow"}</b>
      </>
    ),
    detail: `${outcome} · ${ago(startedAt)}`,
  }));
  const isLoading = items.some(({ id, current }) => current && id !== shown?.id);
  const summary = runs.find(({ id }) => id === shown?.id);
  return (
    <Shelf label="Runs" items={items}>
      {isLoading
        ? <Loading />
        : shown && summary
        ? <Run key={shown.id} run={shown} summary={summary} />
        : (
          <Card>
            <Empty
              title="Run not found"
              help="It was pruned, or another run has taken its folder."
            />
          </Card>
        )}
    </Shelf>
  );
}

function Run({ run, summary }: { run: RunView; summary: FlowsView["runs"][number] }): VNode {
  const steps = run.stages.flat();
  const done = steps.filter(({ state }) => state === "done").length;
  const chosen = steps.find(({ id }) => id === state.place.op);
  const aside = (
    <span class="line">
      <span class="aside">{done} of {steps.length} done · {price(run)}</span>
      <Badge state={summary.outcome} />
    </span>
  );
  return (
    <>
      <Card title={summary.task || "A flow"} aside={aside}>
        <Cause tone={summary.outcome === "failed" ? "red" : "amber"} text={run.trouble} />
        {run.resume && (
          <p class="resume">
            To go on with it: <Command text={run.resume} />
          </p>
        )}
        {steps.length > 0 && <Graph stages={run.stages} />}
        {steps.length === 0 && !run.resume && (
          <Empty title="No plan yet" help="Its ops show once it has one." />
        )}
        <footer class="legend">
          {steps.length > 0 && <span>Pick an op to read its task and reply.</span>}
          {state.views.teams?.teams.some(({ path }) => path === run.team) && (
            <a href={linkTo({ ...NOTHING_OPEN, tab: "", team: run.team })}>
              Timeline and transcripts
            </a>
          )}
          <span class="extent id">{run.folder}</span>
        </footer>
      </Card>
      {chosen && <OpDetails key={chosen.id} flow={run.id} step={chosen} />}
      {!chosen && state.place.op && (
        <Card>
          <Empty title="Op not found" help="This run's plan has no such op." />
        </Card>
      )}
    </>
  );
}

function OpDetails({ flow, step }: { flow: string; step: Step }): VNode {
  const { id, agent, task, after, note, reply, replyCut } = step;
  const details = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void details.current?.scrollIntoView({ block: "nearest" }), []);
  const ops = after.filter((id) => !id.startsWith("_"));
  return (
    <div ref={details}>
      <Card title={labelOf(step)} aside={<Badge state={step.state} />}>
        <div class="turn">
          <div class="line">
            <b>{agent}</b>
            {ops.length > 0 && <span class="dim">after {ops.join(", ")}</span>}
            <time>{factsOf(step)}</time>
          </div>
          <div class="prompt">
            <Verbatim text={task} />
          </div>
          <Cause tone={step.state === "failed" ? "red" : "amber"} text={note} />
          {reply && (
            <div>
              <LongText
                Shown={Reply}
                key={reply}
                text={reply}
                source={replyCut ? { flow, op: id } : undefined}
              />
            </div>
          )}
        </div>
      </Card>
    </div>
  );
}
