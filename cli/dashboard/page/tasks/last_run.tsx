/** What the last run came to, at a glance. */
import type { ComponentChild, VNode } from "preact";
import { formatDuration } from "../../../../team/time.ts";
import { count, price } from "../../../../team/words.ts";
import type { Run } from "../../task_shapes.ts";
import { classes, elapsed } from "../format.ts";
import { Card } from "../parts/layout.tsx";
import { Dot, Notice } from "../parts/marks.tsx";
import { Cause } from "../parts/text.tsx";
import { linkTo, NOTHING_OPEN } from "../place.ts";
import { state } from "../store.ts";
import { moment } from "./figures.ts";
import { Key, OnKey } from "./shortcuts.tsx";
import { RunButton, RunForm, RunNeeded, startError } from "./start_run.tsx";

/** A figure, its words, and the state that gives it its colour. */
type Figure = [n: number, label: string, tone: string];

/** The place that leads on to the first task that awaits a word. */
const REVIEW = { ...NOTHING_OPEN, tab: "tasks", review: "next" };

export function LastRun({ team }: { team: string }): ComponentChild {
  const { run, board } = state.views;
  if (!run) return null;
  if (!run.last) return Boolean(board?.total) && <RunNeeded team={team} />;
  const { last } = run;
  const isRunning = last.state === "running";
  const figures = figuresOf(last);
  return (
    <Card
      title={isRunning ? "This run" : "Last run"}
      aside={<span class="when">{timeOf(last)}</span>}
    >
      <div class="night">
        <dl class="figures">
          {figures.filter(([n], at) => n > 0 || at < 4).map(([n, label, tone]) => (
            <div key={label} class={classes(n > 0 && `lit is-${tone}`)}>
              <dt>{label}</dt>
              <dd>{n}</dd>
            </div>
          ))}
          <div class="spent">
            <dt>{last.unknownTurns > 0 && last.costUsd !== null ? "spent at least" : "spent"}</dt>
            <dd>{price(last)}</dd>
          </div>
        </dl>
        <div class="shares" aria-hidden="true">
          {figures.map(([n, label, tone]) =>
            n > 0 && <span key={label} class={`is-${tone}`} style={{ "--share": n }} />
          )}
        </div>
        <Notice
          tone="amber"
          text={last.state === "died" && "Its lmctl is gone. No task is lost."}
        />
        {last.state === "failed" && !startError(team) && <Cause text={last.reason} />}
        <div class="form">
          {(last.toReview > 0 || last.toTake > 0) && (
            <OnKey name="r">
              <a class={classes("button", last.toReview > 0 && "primary")} href={linkTo(REVIEW)}>
                {last.toReview > 0 ? `Review ${count(last.toReview, "task")}` : "Take the work"}
                <Key name="r" />
              </a>
            </OnKey>
          )}
          {(isRunning || last.open.queued > 0) && (
            <RunButton team={team} isPrimary={last.toReview === 0} />
          )}
          {!isRunning && last.open.queued > 0 && (
            <p class="dim">No run is going for the {last.open.queued} queued.</p>
          )}
        </div>
        <RunForm team={team} />
      </div>
    </Card>
  );
}

/** One line for the first screen, while a run goes or has left something to do. */
export function RunLine(): ComponentChild {
  const last = state.views.run?.last;
  const isRunning = last?.state === "running";
  if (!last || !(isRunning || last.toReview > 0 || last.open.queued > 0)) return null;
  const words = figuresOf(last).filter(([n]) => n > 0).map(([n, label]) => `${n} ${label}`);
  const tasks = linkTo({ ...NOTHING_OPEN, tab: "tasks" });
  return (
    <section class="card run-line" aria-label={isRunning ? "This run" : "Last run"}>
      <Dot tone={isRunning ? "running" : "landed"} />
      <p>
        <a href={tasks}>{isRunning ? "This run" : "Last run"}</a>
        <span class="dim">{[...words, price(last)].join(" · ")}</span>
      </p>
      <NextStep last={last} tasks={tasks} />
    </section>
  );
}

function NextStep({ last, tasks }: { last: Run; tasks: string }): VNode {
  if (last.toReview > 0) {
    return (
      <a class="button primary" href={linkTo(REVIEW)}>Review {count(last.toReview, "task")}</a>
    );
  }
  const words = last.state === "running" ? "See the queue" : "No run is going: start one";
  return <a class="button" href={tasks}>{words}</a>;
}

/** The first four are always shown. */
function figuresOf({ ended, open }: Run): Figure[] {
  return [
    [ended.landed, "landed", "landed"],
    [ended.failed, "failed", "failed"],
    [open.waiting, "waiting for you", "waiting"],
    [ended.dropped, "dropped", "dropped"],
    [ended.unchanged, "unchanged", "unchanged"],
    [open.blocked, "blocked", "blocked"],
    [open.running, "running", "running"],
    [open.queued, "queued", "queued"],
  ];
}

function timeOf({ state, startedAt, endedAt }: Run): string {
  if (state === "running") return `since ${moment(startedAt)} · ${elapsed(startedAt)}`;
  if (endedAt === null) return `began ${moment(startedAt)} · cut off`;
  const seconds = Math.ceil((Date.parse(endedAt) - Date.parse(startedAt)) / 1000);
  const span = `${moment(startedAt)} to ${moment(endedAt)} · ${formatDuration(seconds * 1000)}`;
  return state === "stopped" ? `${span} · stopped` : span;
}
