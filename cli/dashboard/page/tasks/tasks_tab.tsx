import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { act, attemptOn, draftOf } from "../actions.ts";
import { keep, kept } from "../kept.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Card, Empty, Loading } from "../parts/layout.tsx";
import { Notice } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { state } from "../store.ts";
import { Board } from "./board.tsx";
import { LastRun } from "./last_run.tsx";
import { Outcome, sayOutcome } from "./outcome.tsx";
import { Queue } from "./queue.tsx";
import { Review } from "./review.tsx";
import { OnKey, onShortcut } from "./shortcuts.tsx";
import { TaskPage } from "./task.tsx";

const NONE_YET = "Add some above. A run then works through them, and you review what lands.";

/** It takes the teamfile's path. */
export function TasksTab({ team }: { team: string }): ComponentChild {
  useLayoutEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  const { place: { task, review }, views: { board: view }, problems } = state;
  if (review) return <Review team={team} />;
  if (task) {
    return (
      <>
        <div class="progress">
          <OnKey name="Escape">
            <a class="action" href={linkTo({ task: "" })}>← All tasks</a>
          </OnKey>
          <Outcome />
        </div>
        <TaskPage key={task} team={team} id={task} decided={(text) => sayOutcome(text, task)} />
      </>
    );
  }
  return (
    <>
      <LastRun team={team} />
      <Queue />
      {!view && !problems.board && <Loading />}
      {view && <NewTask team={team} members={view.members} />}
      {view?.total === 0 && (
        <Card>
          <Empty title="No tasks yet" help={NONE_YET} />
        </Card>
      )}
      {view && view.total > 0 && <Board team={team} view={view} />}
    </>
  );
}

function NewTask({ team, members }: { team: string; members: string[] }): VNode {
  const subject = `new task ${team}`;
  const member = members.find((alias) => alias === kept(`${subject} for`, "")) ?? "";
  const add = (): void => {
    if (!draftOf(subject).trim()) return;
    act(subject, { route: "task/add", query: { team, for: member }, withDraft: true });
  };
  return (
    <div class="form new-task">
      <TextBox
        subject={subject}
        label="New task"
        placeholder="A new task. Its first line is its title…"
        onEnter={add}
      />
      <select
        aria-label="Who does it"
        value={member}
        onChange={({ currentTarget }) => keep(`${subject} for`, currentTarget.value)}
      >
        <option value="">Any member</option>
        {members.map((alias) => <option key={alias} value={alias}>{alias}</option>)}
      </select>
      <Button subject={subject} route="task/add" onClick={add}>Add task</Button>
      <Notice text={attemptOn(subject).error?.message} />
    </div>
  );
}
