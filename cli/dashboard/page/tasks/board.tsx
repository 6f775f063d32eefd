import type { VNode } from "preact";
import { count } from "../../../../team/words.ts";
import type { Task, TaskViews } from "../../task_shapes.ts";
import { keep, kept } from "../kept.ts";
import { Size } from "../parts/diff.tsx";
import { Badge, Prose } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { costOf } from "./figures.ts";
import { whereChecked } from "./queue.tsx";

/** How many cards a column shows at first. */
const FIRST_CARDS = 20;

/** What the person has asked to see. It is still so when they come back. */
export function boardQuery(team: string): { team: string; find: string; cards: string } {
  const cards = String(kept(`cards ${team}`, FIRST_CARDS));
  return { team, find: kept(`search ${team}`, ""), cards };
}

export function Board({ team, view }: { team: string; view: TaskViews["board"] }): VNode {
  const { find, cards } = boardQuery(team);
  const showMore = ({ currentTarget }: { currentTarget: Element }): void => {
    // The button may go, and the next Tab then reaches the first of the new cards.
    const last = currentTarget.previousElementSibling;
    if (last instanceof HTMLElement) last.focus({ preventScroll: true });
    keep(`cards ${team}`, Math.min(Number(cards) * 4, view.total));
  };
  return (
    <>
      {(view.total > FIRST_CARDS || find) && (
        <input
          type="search"
          aria-label="Find tasks"
          placeholder={`Find among ${count(view.total, "task")}…`}
          value={find}
          onInput={({ currentTarget }) => keep(`search ${team}`, currentTarget.value)}
        />
      )}
      {view.columns.every(({ count }) => count === 0) && (
        <p class="dim">
          No task has those words.
        </p>
      )}
      <div class="columns">
        {view.columns.map(({ name, count, tasks }) => (
          <section key={name} class={`stack of-${name.toLowerCase()}`} aria-label={name}>
            <h3>
              {name} <span class="dim">{count}</span>
            </h3>
            {tasks.map((task) => <TaskCard key={task.id} task={task} />)}
            {count > tasks.length && (
              <button type="button" class="more" onClick={showMore}>Show more</button>
            )}
          </section>
        ))}
      </div>
    </>
  );
}

function TaskCard({ task }: { task: Task }): VNode {
  const { id, title, state, member, rounds, reason, after, changes } = task;
  const facts = [member, rounds > 1 && count(rounds, "round"), costOf(task)];
  const order = state === "queued" && after.length > 0 && `after ${after.join(", ")}`;
  const remark = reason?.replace(/^After .*?'s work /, "It ").replace(/:$/, "") ??
    (order || whereChecked(task));
  return (
    <a class="task" href={linkTo({ task: id })}>
      <span class="line">
        <span class="id">{id}</span>
        <Badge state={task.taken ? "taken" : state} />
      </span>
      <b>{title}</b>
      {remark && (
        <span class="remark">
          <Prose text={remark} />
        </span>
      )}
      {facts.some(Boolean) && (
        <span class="line dim">
          <span>{facts.filter(Boolean).join(" · ")}</span>
          {changes && <Size added={changes.added} removed={changes.removed} />}
        </span>
      )}
    </a>
  );
}
