import type { Watcher } from "../../team/programs/runtime/mod.ts";
import {
  type PublishedTask,
  tally,
  type TaskRunListener,
  type TaskView,
} from "../../team/backlog/task/mod.ts";
import { count } from "../../team/words.ts";
import { placeInQueue } from "../observe/task_words.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { animate, isRoutine, saysWhatItDoes, warnOf } from "../turns/progress.ts";
import { printPublished } from "./published.ts";
import { remarkOn, taskJson, taskRow } from "./view.ts";

const MOST_ROWS = 16;
const AT_REST = ["landed", "unchanged", "failed", "blocked", "dropped", "queued"];
/** What has sent back a task that runs again after one of these states. */
const SENDERS: Partial<Record<TaskView["state"], string>> = {
  checking: "the gate",
  reviewing: "its reviewer",
  landing: "the queue",
};

/** Shows a `task run` as it goes: live rows on a terminal, plain lines elsewhere, or JSON events. */
export class TaskProgress implements TaskRunListener {
  hasStarted = false;
  branches: string[] = [];
  readonly #channel: Channel;
  readonly #json: boolean;
  readonly #detach: boolean;
  readonly #active = new Map<string, TaskView>();
  /** A run that follows may see thousands end, so it keeps only their states. */
  readonly #states = new Map<string, Pick<TaskView, "state">>();
  /** What each task is doing. */
  readonly #doing = new Map<string, string>();
  readonly #runners = new Map<string, string>();
  #places: ReadonlyMap<string, number> = new Map();
  #trying = "";
  #hasExplainedWait = false;
  #kept: string[] = [];
  readonly #animation?: Disposable;

  constructor(channel: Channel, { json, detach }: { json: boolean; detach: boolean }) {
    this.#channel = channel;
    this.#json = json;
    this.#detach = detach;
    if (!json) this.#animation = animate(channel, (frame) => this.#rows(frame));
  }

  kept(flags: string[]): void {
    this.#kept = flags;
    if (flags.length === 0) return;
    this.noticed(`kept from the last run: ${flags.join(" ")}; \`--defaults\` forgets them`);
  }

  trying(command: string): void {
    this.#trying = command;
  }

  started(run: Parameters<Required<TaskRunListener>["started"]>[0]): void {
    const { branches, bases, queued } = run;
    this.hasStarted = true;
    this.branches = branches;
    const kept = this.#kept;
    const basis = bases.map(({ name, commit }) => `${name} (${commit.slice(0, 7)})`).join(", ");
    const line = `Running ${count(queued, "task")}, to land on ${
      branches.join(", ")
    }, based on ${basis}`;
    if (this.#json) printJson(this.#channel, { event: "started", ...run, kept });
    else if (branches.length === 0) return;
    else if (this.#detach) this.#channel.out(`${line}. \`lmctl report\` tells how it went`);
    else this.#channel.progress(line);
    if (this.#detach) this.#channel.release();
  }

  changed(task: TaskView): void {
    if (this.#json) return printJson(this.#channel, { event: "task", ...taskJson(task) });
    const { id, state, title } = task;
    const sender = state === "running" && SENDERS[this.#states.get(id)?.state ?? "queued"];
    this.#states.set(id, { state });
    if (AT_REST.includes(state)) this.#active.delete(id);
    else this.#active.set(id, task);
    if (this.#channel.interactive) return;
    const remark = state === "running" && task.rounds === 0
      ? title
      : remarkOn(task) || (sender && `sent back by ${sender}`);
    this.#channel.progress(`${id} ${state}${remark ? `: ${remark}` : ""}`);
  }

  queued(places: ReadonlyMap<string, number>): void {
    this.#places = places;
  }

  placed(id: string, runner: string | null): void {
    if (runner === null) this.#runners.delete(id);
    else this.#runners.set(id, runner);
  }

  published(task: PublishedTask): void {
    if (this.#json) printJson(this.#channel, { event: "published", ...task });
    else printPublished(this.#channel, task);
  }

  warned(text: string): void {
    this.#channel.err(labelled("warning", text));
  }

  noticed(text: string): void {
    this.#channel.err(labelled("notice", text));
  }

  watch(id: string): Watcher {
    return (turn, activity) => {
      // Under a cap nearly every task waits at the start, and all for the same reason.
      if (isRoutine(activity) && this.#hasExplainedWait) return;
      this.#hasExplainedWait ||= isRoutine(activity);
      warnOf(this.#channel, turn, activity);
      if (activity.type === "end") this.#doing.delete(id);
      else if (saysWhatItDoes(activity)) this.#doing.set(id, activity.text ?? "");
    };
  }

  [Symbol.dispose](): void {
    this.#animation?.[Symbol.dispose]();
  }

  #rows(frame: string): Text[] {
    if (!this.hasStarted) {
      return [[
        styled("cyan", frame),
        " Trying the starting commit  ",
        styled("dim", this.#trying),
      ]];
    }
    const active = [...this.#active.values()].sort((a, b) =>
      (a.startedAt ?? 0) - (b.startedAt ?? 0)
    );
    const rows = active.slice(0, MOST_ROWS).map((task) => {
      const row = taskRow(task, task.state === "waiting" ? undefined : frame);
      const where = placeInQueue({
        queuePlace: this.#places.get(task.id) ?? null,
        runner: this.#runners.get(task.id) ?? null,
      });
      const doing = [where, this.#doing.get(task.id)].filter(Boolean).join(": ");
      return task.state === "waiting" ? row : row.with(-1, styled("dim", doing));
    });
    const all = [...this.#states.values()];
    return [...table(rows, [4]), styled("dim", all.length > 0 ? tally(all) : "Waiting for tasks")];
  }
}
