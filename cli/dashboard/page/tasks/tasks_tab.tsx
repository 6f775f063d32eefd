import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import type { TeamView } from "../../shapes.ts";
import { act, attemptOn, draftOf } from "../actions.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Card, Empty } from "../parts/layout.tsx";
import { Notice } from "../parts/marks.tsx";
import { state } from "../store.ts";
import { Board } from "./board.tsx";
import { TaskPage } from "./task.tsx";

const NONE_YET = "Add one above, or a whole list with `lmctl task add --from TODO.md`. " +
  "`lmctl task run` then works through them.";

export function TasksTab({ team }: { team: TeamView }): ComponentChild {
  const { task } = state.place;
  if (task) return <TaskPage key={task} team={team.path} id={task} />;
  const view = state.views.tasks;
  const isStanding = view && !view.running && view.tasks.some(({ state }) => state === "queued");
  return (
    <>
      <NewTask team={team} />
      <Notice
        tone="blue"
        text={isStanding && `No run is working on these. ${view.runCommand} starts one.`}
      />
      {view?.tasks.length === 0 && (
        <Card>
          <Empty title="No tasks yet" help={NONE_YET} />
        </Card>
      )}
      {view && view.tasks.length > 0 && <Board tasks={view.tasks} />}
    </>
  );
}

function NewTask({ team }: { team: TeamView }): VNode {
  const [member, setMember] = useState("");
  const subject = `new task ${team.path}`;
  const add = (): void => {
    if (!draftOf(subject).trim()) return;
    act(subject, { route: "task/add", query: { team: team.path, for: member }, withDraft: true });
  };
  return (
    <div class="form">
      <TextBox
        subject={subject}
        label="New task"
        placeholder="A new task. Its first line is its title…"
        onEnter={add}
      />
      <select
        aria-label="Who does it"
        value={member}
        onChange={({ currentTarget }) => setMember(currentTarget.value)}
      >
        <option value="">Any member</option>
        {team.members.filter(({ provider }) => provider).map(({ alias }) => (
          <option key={alias} value={alias}>{alias}</option>
        ))}
      </select>
      <Button subject={subject} route="task/add" kind="primary" onClick={add}>Add task</Button>
      <Notice text={attemptOn(subject).error?.message} />
    </div>
  );
}
