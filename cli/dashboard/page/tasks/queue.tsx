/** The queue in its order, what each check is printing, and the run's flakes. */
import type { ComponentChild, VNode } from "preact";
import { count } from "../../../../team/words.ts";
import type { Task, TaskViews } from "../../task_shapes.ts";
import { Card } from "../parts/layout.tsx";
import { Dot } from "../parts/marks.tsx";
import { Output, revealed } from "../parts/text.tsx";
import { linkTo } from "../place.ts";
import { state } from "../store.ts";
import { Finding } from "./judgement.tsx";

const MOST_ROWS = 40;

export function Queue(): ComponentChild {
  const { checks = [], flakes = [], flakeCount = 0 } = state.views.queue ?? {};
  const isRunning = state.views.run?.last?.state === "running";
  const running = checks.filter(({ runner }) => runner).length;
  return (
    <>
      {(isRunning || checks.length > 0) && (
        <Card title="Queue" aside={<span class="aside">{count(running, "check")} running</span>}>
          {checks.length === 0 && (
            <p class="dim nothing">Work comes here to be checked when its agent has finished.</p>
          )}
          <ol class="queue">
            {checks.slice(0, MOST_ROWS).map((check) => <Entry key={check.id} check={check} />)}
          </ol>
          {checks.length > MOST_ROWS && (
            <p class="dim nothing">and {checks.length - MOST_ROWS} more</p>
          )}
        </Card>
      )}
      {flakeCount > 0 && (
        <Card
          title="Flaky checks"
          aside={<span class="aside">{flakeCount} failed, and then passed</span>}
        >
          <ul class="findings">
            {flakes.map(({ task, command, exitCode, output }, i) => (
              <Finding
                key={i}
                tone="amber"
                name={task ?? "The branch"}
                more={<Output text={output} />}
              >
                <code>{revealed(command)}</code> <span class="exit">exit {exitCode}</span>
              </Finding>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

/** `no. 2 in the queue, its check runs on lab:build1`, or as much of that as holds. */
export function whereChecked({ queuePlace, runner }: Pick<Task, "queuePlace" | "runner">): string {
  return [queuePlace && `no. ${queuePlace} in the queue`, runner && `its check runs on ${runner}`]
    .filter(Boolean).join(", ");
}

function Entry({ check }: { check: TaskViews["queue"]["checks"][number] }): VNode {
  const { id, title, queuePlace, runner, output } = check;
  const waits = queuePlace === null ? "waits for its own check" : "waits";
  return (
    <li>
      <span class="place">{queuePlace ?? "·"}</span>
      <a href={linkTo({ task: id })}>
        <span class="id">{id}</span> {title}
      </a>
      <span class="where dim">
        <Dot tone={runner ? "running" : "pending"} />
        {runner ? `${queuePlace === null ? "alone, " : ""}on ${runner}` : waits}
      </span>
      <Output text={output ?? ""} />
    </li>
  );
}
