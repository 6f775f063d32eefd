import {
  type FlowListener,
  type FlowRun,
  type Plan,
  runStateIn,
  type StepView,
} from "../../team/backlog/flow/mod.ts";
import type { Inbox } from "../../team/talk/inbox/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Watcher } from "../../team/programs/runtime/mod.ts";
import { count } from "../../team/words.ts";
import { printJson, printLines } from "../output/channel.ts";
import { fit, table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { animate, saysWhatItDoes, warnOf } from "../turns/progress.ts";
import { type FlowView, markOf, nameOf, type Shown, stepJson, timeOf, treeOf } from "./steps.ts";

/** With more ops than fit on a small terminal, the tree shows only those that are under way. */
const MOST_ROWS = 22;

/** Shows a run as it goes: a live tree on a terminal, plain lines elsewhere, or JSON events. */
export class FlowProgress implements FlowListener {
  readonly #run: FlowRun;
  readonly #view: FlowView;
  readonly #doing = new Map<string, string>();
  readonly #animation?: Disposable;
  #plan?: Plan;

  constructor(run: FlowRun, view: FlowView) {
    this.#run = run;
    this.#view = view;
    if (!view.json) this.#animation = animate(view.channel, (frame) => this.#tree(frame));
  }

  started(detached: boolean): void {
    const { channel, cwd, json } = this.#view;
    const { folder } = this.#run;
    if (json) printJson(channel, { event: "started", folder });
    else channel.out(detached ? folder : `Flow in ${shortPath(folder, cwd)}`);
  }

  attached({ id, name, messages }: Inbox, fresh: boolean): void {
    const { channel, json } = this.#view;
    if (json) printJson(channel, { event: "team", id, name, priorMessages: messages });
    else if (fresh) channel.out(`Team '${name}' created (${id})`);
    else channel.out(`Team '${name}' attached (${id}, ${messages} prior msgs)`);
  }

  planned(plan: Plan): void {
    const { channel, json, dryRun } = this.#view;
    this.#plan = plan;
    if (json) return printJson(channel, { event: "plan", plan });
    const size = `Plan: ${count(plan.ops.length, "op")}, ${count(plan.agents.length, "agent")}`;
    if (!dryRun) return channel.progress(size);
    const rows = treeOf(plan.ops).map(({ op, branch }) => [
      [styled("dim", branch), styled("bold", op.id)],
      op.agent,
      styled("dim", op.after.length > 0 ? `after ${op.after.join(", ")}` : ""),
      fit(op.task, 60),
    ]);
    printLines(channel, [size, "", ...table(rows), ""]);
  }

  stepped(step: StepView): void {
    const { channel, json } = this.#view;
    const agent = this.#plan?.ops.find(({ id }) => id === step.id)?.agent;
    if (json) {
      const event = agent ? "op" : nameOf(step.id) === "plan" ? "planning" : "synthesis";
      return printJson(channel, { event, ...stepJson({ ...step, agent }) });
    }
    if (channel.interactive) return;
    const detail = step.state === "done" ? ` in ${timeOf(step)}` : step.note && `: ${step.note}`;
    channel.progress(
      `${nameOf(step.id)} (${agent ?? "orchestrator"}) ${step.state}${detail ?? ""}`,
    );
  }

  warned(text: string): void {
    this.#view.channel.err(labelled("warning", text));
  }

  watch(stepId: string): Watcher {
    return (turn, activity) => {
      warnOf(this.#view.channel, turn, activity);
      const called = turn.parent !== this.#run.caller.turn;
      const doing = `${called ? `${turn.member.alias}: ` : ""}${activity.text ?? ""}`;
      if (saysWhatItDoes(activity)) this.#doing.set(stepId, activity.type === "end" ? "" : doing);
    };
  }

  [Symbol.dispose](): void {
    this.#animation?.[Symbol.dispose]();
  }

  #tree(frame: string): Text[] {
    const state = runStateIn(this.#run.caller, this.#run.folder);
    if (!state) return [];
    const row = (step: Shown, branch = ""): Text[] => {
      const running = step.state === "running";
      const mark = markOf(step.state, running ? frame : undefined);
      return [
        [styled("dim", branch), mark, " ", styled("bold", nameOf(step.id))],
        step.agent ?? "orchestrator",
        styled("dim", timeOf(step)),
        styled("dim", (running ? this.#doing.get(step.id) : step.note) ?? ""),
      ];
    };
    const { planning, ops, synthesis } = state;
    const active = ops.filter(({ state }) => state === "running" || state === "waiting");
    const done = ops.filter(({ state }) => state === "done").length;
    const rows = ops.length + 2 > MOST_ROWS
      ? active.map((op) => row(op))
      : treeOf(ops).map(({ op, branch }) => row(op, branch));
    return [
      ...table([...planning ? [row(planning)] : [], ...rows, ...synthesis ? [row(synthesis)] : []]),
      ...ops.length > 0 ? [styled("dim", `${done} of ${count(ops.length, "op")} done`)] : [],
    ];
  }
}
