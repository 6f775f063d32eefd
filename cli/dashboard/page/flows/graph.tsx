import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { formatDuration } from "../../../../team/time.ts";
import { price } from "../../../../team/words.ts";
import type { Step } from "../../shapes.ts";
import { classes } from "../format.ts";
import { Dot } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { state } from "../store.ts";
import { BOX, layOut } from "./layout.ts";

/** A run's ops and their order. It keeps the picked op in view, or else the one that is at stake. */
export function Graph({ stages }: { stages: Step[][] }): VNode {
  const { width, height, boxes, edges } = useMemo(() => layOut(stages), [stages]);
  const steps = stages.flat();
  const picked = state.place.op;
  const followed = steps.find(({ id }) => id === picked) ??
    steps.find(({ state }) => state === "running") ??
    steps.find(({ state }) => state === "failed" || state === "interrupted");
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, view] = [followed && boxes.get(followed.id), frame.current];
    if (!box || !view) return;
    // It is called once at the start, too.
    const sizes = new ResizeObserver(() =>
      view.scrollTo(
        box.x + (BOX.width - view.clientWidth) / 2,
        box.y + (BOX.height - view.clientHeight) / 2,
      )
    );
    sizes.observe(view);
    return () => sizes.disconnect();
  }, [followed?.id]);
  const stateOf = new Map(steps.map(({ id, state }) => [id, state]));
  return (
    <div class="graph" ref={frame}>
      <div class="canvas" style={{ "--width": width, "--height": height }}>
        <svg width={width} height={height} aria-hidden="true">
          {edges.map(({ from, to, path }) => (
            <path
              key={`${from} ${to}`}
              class={classes(
                "edge",
                `from-${stateOf.get(from)}`,
                (from === picked || to === picked) && "lit",
              )}
              d={path}
            />
          ))}
        </svg>
        {steps.map((step) => <Op key={step.id} step={step} {...boxes.get(step.id)} />)}
      </div>
    </div>
  );
}

/** The orchestrator's own steps begin with an underscore. */
export function labelOf({ id }: Step): string {
  return id.replace(/^_/, "");
}

export function factsOf(step: Step): string {
  return step.durationMs === null ? "" : `${formatDuration(step.durationMs)} · ${price(step)}`;
}

function Op({ step, x, y }: { step: Step; x?: number; y?: number }): VNode {
  return (
    <a
      class={`op is-${step.state}`}
      style={{ "--x": x, "--y": y, "--width": BOX.width, "--height": BOX.height }}
      href={linkTo({ op: step.id })}
      aria-current={step.id === state.place.op || undefined}
    >
      <span class="line">
        <b>{labelOf(step)}</b>
        <span class="dim">{step.agent}</span>
      </span>
      <span class="line">
        <span>{step.task.slice(0, 100)}</span>
      </span>
      <span class="line">
        <Dot tone={step.state} />
        <span class="doing">{step.state}</span>
        <time>{factsOf(step)}</time>
      </span>
    </a>
  );
}
