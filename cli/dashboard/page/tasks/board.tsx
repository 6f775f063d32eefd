import type { VNode } from "preact";
import { count } from "../../../../team/words.ts";
import type { Task } from "../../task_shapes.ts";
import { keep, kept } from "../kept.ts";
import { Size } from "../parts/diff.tsx";
import { Badge, Prose } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { costOf } from "./figures.ts";
import { whereChecked } from "./queue.tsx";

const COLUMNS = ["Queued", "Running", "Waiting", "Failed", "Done"] as const;
const COLUMN_OF: Record<Task["state"], typeof COLUMNS[number]> = {
  queued: "Queued",
  blocked: "Waiting",
  running: "Running",
  checking: "Running",
  reviewing: "Running",
  landing: "Running",
  waiting: "Waiting",
  failed: "Failed",
  landed: "Done",
  unchanged: "Done",
  dropped: "Done",
};
/** How many cards a column shows at first. */
const FIRST_CARDS = 20;

/** A team's tasks by state. The queue is in its order, and what has ended is latest first. */
export function Board({ team, tasks }: { team: string; tasks: Task[] }): VNode {
  const filter = kept(`search ${team}`, "");
  const words = filter.toLowerCase().split(/\s+/);
  const found = tasks.filter(({ id, title, state, member }) => {
    const text = `${id} ${title} ${state} ${member ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  }).sort((a, b) => (b.endedAt ?? "").localeCompare(a.endedAt ?? ""));
  const columns = Map.groupBy(found, ({ state }) => COLUMN_OF[state]);
  return (
    <>
      {(tasks.length > FIRST_CARDS || filter) && (
        <input
          type="search"
          aria-label="Find tasks"
          placeholder={`Find among ${count(tasks.length, "task")}…`}
          value={filter}
          onInput={({ currentTarget }) => keep(`search ${team}`, currentTarget.value)}
        />
      )}
      <div class="columns">
        {COLUMNS.map((name) => (
          <Column key={name} team={team} name={name} tasks={columns.get(name) ?? []} />
        ))}
      </div>
    </>
  );
}

function Column({ team, name, tasks }: { team: string; name: string; tasks: Task[] }): VNode {
  const shown = kept(`cards ${name} ${team}`, FIRST_CARDS);
  const showMore = ({ currentTarget }: { currentTarget: Element }): void => {
    // The button may go, and the next Tab then reaches the first of the new cards.
    const last = currentTarget.previousElementSibling;
    if (last instanceof HTMLElement) last.focus({ preventScroll: true });
    keep(`cards ${name} ${team}`, shown * 4);
  };
  return (
    <section class={`stack of-${name.toLowerCase()}`} aria-label={name}>
      <h3>
        {name} <span class="dim">{tasks.length}</span>
      </h3>
      {tasks.slice(0, shown).map((task) => <TaskCard key={task.id} task={task} />)}
      {tasks.length > shown && (
        <button
          type="button"
          class="more"
          onClick={showMore}
        >
          Show more
        </button>
      )}
    </section>
  );
}

function TaskCard({ task }: { task: Task }): VNode {
  const { id, title, state, member, rounds, reason, after, changes } = task;
  const facts = [member, rounds > 1 && count(rounds, "round"), costOf(task)];
  const order = state === "queued" && after.length > 0 && `after ${after.join(", ")}`;
  const remark = reason ?? (order || whereChecked(task));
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
