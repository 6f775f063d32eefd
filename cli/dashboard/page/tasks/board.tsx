import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count, price } from "../../../../team/words.ts";
import type { Task } from "../../shapes.ts";
import { Size } from "../parts/diff.tsx";
import { Badge, Prose } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";

const COLUMNS = ["Queued", "Running", "Failed", "Done"] as const;
const COLUMN_OF: Record<Task["state"], typeof COLUMNS[number]> = {
  queued: "Queued",
  blocked: "Queued",
  running: "Running",
  checking: "Running",
  reviewing: "Running",
  landing: "Running",
  waiting: "Running",
  failed: "Failed",
  landed: "Done",
  unchanged: "Done",
  dropped: "Done",
};
/** How many cards a column shows at first. */
const FIRST_CARDS = 20;

/** A team's tasks by state. The queue is in its order, and what has ended is latest first. */
export function Board({ tasks }: { tasks: Task[] }): VNode {
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/);
  const found = tasks.filter(({ id, title, state, member }) => {
    const text = `${id} ${title} ${state} ${member ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  }).sort((a, b) => (b.endedAt ?? "").localeCompare(a.endedAt ?? ""));
  const columns = Map.groupBy(found, ({ state }) => COLUMN_OF[state]);
  return (
    <>
      {tasks.length > FIRST_CARDS && (
        <input
          type="search"
          aria-label="Find tasks"
          placeholder={`Find among ${count(tasks.length, "task")}…`}
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      )}
      <div class="columns">
        {COLUMNS.map((name) => <Column key={name} name={name} tasks={columns.get(name) ?? []} />)}
      </div>
    </>
  );
}

function Column({ name, tasks }: { name: string; tasks: Task[] }): VNode {
  const [shown, setShown] = useState(FIRST_CARDS);
  return (
    <section class="stack" aria-label={name}>
      <h3>
        {name} <span class="dim">{tasks.length}</span>
      </h3>
      {tasks.slice(0, shown).map((task) => <TaskCard key={task.id} task={task} />)}
      {tasks.length > shown && (
        <button
          type="button"
          class="more"
          onClick={() => setShown(shown * 4)}
        >
          Show more
        </button>
      )}
    </section>
  );
}

function TaskCard({ task }: { task: Task }): VNode {
  const { id, title, state, member, rounds, reason, after, changes } = task;
  const facts = [member, rounds > 1 && count(rounds, "round"), rounds > 0 && price(task)];
  const remark = reason ?? (state === "queued" && after.length > 0 && `after ${after.join(", ")}`);
  return (
    <a class="task" href={linkTo({ task: id })}>
      <span class="line">
        <span class="id">{id}</span>
        <Badge state={state} />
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
