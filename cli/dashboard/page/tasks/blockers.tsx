/** What a blocked task waits for, and the way to free it. */
import type { ComponentChild, VNode } from "preact";
import type { WholeTask } from "../../task_shapes.ts";
import { act, attemptOn } from "../actions.ts";
import { Button } from "../parts/controls.tsx";
import { Notice } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { subjectOf } from "./comments.tsx";

type Blocker = WholeTask["blockers"][number];

export function Blockers({ team, task }: { team: string; task: WholeTask }): ComponentChild {
  const { id, blockers } = task;
  return blockers.length > 0 && (
    <ul class="blockers">
      {blockers.map((blocker) => (
        <Row
          key={blocker.id}
          team={team}
          blocked={id}
          blocker={blocker}
          mayPass={blockers.every(({ state }) => state === "unchanged")}
        />
      ))}
    </ul>
  );
}

function Row(
  { team, blocked, blocker, mayPass }: {
    team: string;
    blocked: string;
    blocker: Blocker;
    mayPass: boolean;
  },
): VNode {
  const { id, title, state, holds } = blocker;
  const subject = subjectOf(team, blocker);
  const retry = (task: string): void =>
    void act(subject, { route: "task/retry", query: { team, task } });
  const fate = { dropped: "was dropped", unchanged: "changed nothing" }[String(state)] ?? state;
  return (
    <li class="form notice amber">
      <p>
        It waits for {holds !== blocked && `${holds}, and so for `}
        <a class="action" href={linkTo({ task: id })}>{id}: {title}</a>, which{" "}
        {fate}. It starts once that has landed.
      </p>
      <Button subject={subject} route="task/retry" onClick={() => retry(id)}>
        {state === "dropped" ? `Bring ${id} back` : `Retry ${id}`}
      </Button>
      {mayPass && (
        <Button subject={subject} route="task/retry" onClick={() => retry(holds)}>
          Go ahead without it
        </Button>
      )}
      <Notice text={attemptOn(subject).error?.message} />
    </li>
  );
}
