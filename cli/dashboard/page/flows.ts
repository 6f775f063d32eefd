import { formatDuration } from "../../../team/time.ts";
import type { Step } from "../shapes.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { ago, price } from "./format.ts";
import { BOX, layOut } from "./graph.ts";
import { badge, card, dot, empty, notice, verbatim } from "./parts.ts";
import { shelf } from "./shelf.ts";
import { linkTo, state } from "./state.ts";

export function flowsTab(): Child {
  if (!state.views.flows) return null;
  const { runs, shown } = state.views.flows;
  if (!shown) {
    const help =
      '`lmctl flow team.lmctl "TASK"` turns a task into a plan and runs it. Its graph fills in here as it goes.';
    return el("section.card", empty("No flows yet", help));
  }
  const items = runs.map(({ id, task, startedAt, running }) => ({
    place: { flow: id, op: "" },
    current: id === shown.id,
    title: [running && dot("running"), el("b", task || "A flow")],
    detail: `${running ? "running, started " : ""}${ago(startedAt)}`,
  }));
  const steps = shown.stages.flat();
  const done = steps.filter(({ state }) => state === "done").length;
  const chosen = steps.find(({ id }) => id === state.place.op);
  return shelf(
    "Runs",
    items,
    card(
      runs.find(({ id }) => id === shown.id)?.task || "A flow",
      el("span.aside", `${done} of ${steps.length} done · ${price(shown)}`),
      steps.length > 0
        ? graph(shown.stages)
        : empty("No plan yet", "Its ops show once it has one."),
      el(
        "footer.legend",
        el("span", "Pick an op to read its task and reply."),
        state.views.teams?.teams.some(({ path }) => path === shown.team) &&
          h(
            "a",
            { attrs: { href: linkTo({ tab: "", team: shown.team }) } },
            "Timeline and transcripts",
          ),
        el("span.extent.id", shown.folder),
      ),
    ),
    chosen && details(chosen),
  );
}

function graph(stages: readonly Step[][]): Tag {
  const { width, height, boxes, edges } = layOut(stages);
  const steps = new Map(stages.flat().map((step) => [step.id, step]));
  const lines = edges.map(({ from, to, path }) => {
    const lit = [from, to].includes(state.place.op ?? "") ? ".lit" : "";
    return h(`path.edge.from-${steps.get(from)?.state}${lit}`, { attrs: { d: path } });
  });
  const nodes = [...steps.values()].map((step) =>
    h(
      `a.op.is-${step.state}`,
      {
        key: step.id,
        vars: { ...boxes.get(step.id), ...BOX },
        attrs: {
          "href": linkTo({ op: step.id }),
          "aria-current": step.id === state.place.op && "true",
        },
      },
      el("span.line", el("b", labelOf(step)), el("span.dim", step.agent)),
      el("span.line", el("span", step.task.slice(0, 100))),
      el("span.line", dot(step.state), el("span.doing", step.state), el("time", factsOf(step))),
    )
  );
  const drawing = h("svg", { attrs: { width, height, "aria-hidden": "true" } }, lines);
  return el("div.graph", h("div.canvas", { vars: { width, height } }, drawing, nodes));
}

function details(step: Step): Tag {
  const { agent, task, after, note, reply } = step;
  const ops = after.filter((id) => !id.startsWith("_"));
  return card(
    labelOf(step),
    badge(step.state),
    el(
      "div.turn",
      el(
        "div.line",
        el("b", agent),
        ops.length > 0 && el("span.dim", `after ${ops.join(", ")}`),
        el("time", factsOf(step)),
      ),
      el("div.prompt", verbatim(task)),
      notice(step.state === "failed" ? "red" : "amber", note),
      reply && el("div.reply", verbatim(reply)),
    ),
  );
}

/** The orchestrator's own steps begin with an underscore. */
function labelOf({ id }: Step): string {
  return id.replace(/^_/, "");
}

function factsOf(step: Step): string {
  return step.durationMs === null ? "" : `${formatDuration(step.durationMs)} · ${price(step)}`;
}
