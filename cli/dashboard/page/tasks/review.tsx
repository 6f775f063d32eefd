/** Stepping through the work that awaits the person's word. The last step is taking it. */
import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ReviewStep } from "../../task_shapes.ts";
import { attemptOn } from "../actions.ts";
import { Size } from "../parts/diff.tsx";
import { Loading } from "../parts/layout.tsx";
import { linkTo } from "../place.ts";
import { state } from "../store.ts";
import { subjectOf } from "./comments.tsx";
import { Finish } from "./finish.tsx";
import { Outcome, sayOutcome } from "./outcome.tsx";
import { OnKey } from "./shortcuts.tsx";
import { TaskPage } from "./task.tsx";

/** Each standing's sign, and its words. */
const STANDINGS: Record<ReviewStep["standing"], [string, string]> = {
  unread: ["", "unread"],
  asking: ["?", "needs your approval"],
  kept: ["✓", "kept"],
  dropped: ["✕", "dropped"],
  revising: ["↻", "to be changed"],
  pending: ["…", "not landed yet"],
};
const KEYS = [
  ["j k", "next, previous"],
  ["d", "go into the diff"],
  ["↑ ↓ Enter", "comment on one"],
  ["a", "allow what it asks"],
];
/** The list shows this many steps on either side of the present one. */
const AROUND = 50;

export function Review({ team }: { team: string }): ComponentChild {
  const { place: { task: id, review }, views: { review: view } } = state;
  const steps = view?.steps ?? [];
  const at = id ? steps.findIndex((step) => step.id === id) : steps.length;
  const isSeeking = review === "next";
  useLayoutEffect(() => {
    if (view && isSeeking) location.replace(linkToStep(steps.find(isOpen)));
  }, [view !== undefined, isSeeking]);
  if (!view || isSeeking) return !state.problems.review && <Loading />;

  const decided = (outcome: string): void => {
    if (state.place.task !== id || !state.place.review) {
      return sayOutcome(outcome, state.place.task);
    }
    const now = state.views.review?.steps ?? steps;
    const next = [...now.slice(at + 1), ...now.slice(0, at + 1)]
      .find((step) => step.id !== id && isOpen(step));
    sayOutcome(outcome, next?.id);
    location.hash = linkToStep(next);
  };
  const near = steps.slice(Math.max(0, at - AROUND), at + AROUND + 1);
  const previous = <Arrow name="k" label="Previous" href={at > 0 && linkToStep(steps[at - 1])} />;
  const next = (
    <Arrow
      name="j"
      label="Next"
      href={at < steps.length && linkToStep(steps[at + 1])}
    />
  );
  return (
    <div class="review">
      <div class="progress">
        <OnKey name="Escape">
          <a class="action" href={linkTo({ task: "", review: "" })}>← All tasks</a>
        </OnKey>
        <b>{id && at >= 0 ? `Review: ${at + 1} of ${steps.length}` : "Review"}</b>
        <span class="segments" aria-hidden="true">
          {near.map((step) => (
            <span key={step.id} class={`is-${step.standing} ${step.id === id ? "here" : ""}`} />
          ))}
        </span>
        <Outcome />
      </div>
      {steps.length > 0 && <Steps team={team} steps={near} />}
      {id
        ? <TaskPage key={id} team={team} id={id} steps={[previous, next]} decided={decided} />
        : <Finish team={team} view={view} back={previous} />}
    </div>
  );
}

function Steps({ team, steps }: { team: string; steps: ReviewStep[] }): VNode {
  const { task: id } = state.place;
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const [nav, here] = [list.current, list.current?.querySelector<HTMLElement>("[aria-current]")];
    if (nav && here) nav.scrollTop = here.offsetTop - nav.clientHeight / 2;
  }, [id]);
  return (
    <nav class="rail" aria-label="Tasks to review" ref={list}>
      {steps.map((step) => {
        const { title, standing, changes, changesTests, pullRequest } = step;
        const [sign, words] = STANDINGS[standing];
        const { error, pending } = attemptOn(subjectOf(team, step));
        const trouble = error ? "that didn't work" : pending.includes("task/drop") && "dropping…";
        const remark = trouble || standing !== "unread" && words || changesTests && "changes tests";
        return (
          <a
            key={step.id}
            class={`is-${error ? "failed" : standing}`}
            href={linkToStep(step)}
            aria-current={step.id === id || undefined}
          >
            <span class="sign" aria-hidden="true">{sign}</span>
            <b>{title}</b>
            <span class="dim">
              {[step.id, pullRequest && `#${pullRequest.number}`, remark].filter(Boolean).join(
                " · ",
              )}
            </span>
            {changes && <Size added={changes.added} removed={changes.removed} />}
          </a>
        );
      })}
      <a class="last" href={linkToStep(undefined)} aria-current={!id || undefined}>
        <span class="sign" aria-hidden="true">→</span>
        <b>Merge or publish</b>
      </a>
      <p class="hints">
        {KEYS.map(([keys, what]) => (
          <span key={keys}>
            {keys.split(" ").map((key) => <kbd key={key}>{key}</kbd>)}
            {what}
          </span>
        ))}
      </p>
    </nav>
  );
}

function Arrow(
  { name, label, href }: { name: string; label: string; href: string | false },
): VNode {
  const sign = name === "j" ? "›" : "‹";
  if (!href) return <span class="button turn-page none" aria-hidden="true">{sign}</span>;
  return (
    <OnKey name={name}>
      <a class="button turn-page" href={href} aria-label={label} title={`${label} (${name})`}>
        {sign}
      </a>
    </OnKey>
  );
}

function isOpen({ standing }: ReviewStep): boolean {
  return standing === "unread" || standing === "asking";
}

/** With no step, it leads to the end. */
function linkToStep(step: ReviewStep | undefined): string {
  return linkTo({ review: "yes", task: step?.id ?? "", member: "" });
}
