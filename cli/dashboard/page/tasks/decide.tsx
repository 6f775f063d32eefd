/** The buttons with which a person says what becomes of a task. */
import type { ComponentChild, ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { someOf } from "../../../../team/words.ts";
import type { Dropped, WholeTask } from "../../task_shapes.ts";
import { act, attemptOn, draftOf, setDraft, updateAttempt } from "../actions.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Notice } from "../parts/marks.tsx";
import {
  CommentList,
  commentsOn,
  forgetComments,
  noteWith,
  subjectOf,
  takesNote,
} from "./comments.tsx";
import { Key, OnKey } from "./shortcuts.tsx";

interface DecideProps {
  team: string;
  task: WholeTask;
  /** Hears what has come of the person's word, in a sentence. */
  decided(outcome: string): void;
}

type FormProps = DecideProps & { close(): void };

export function Decide(props: DecideProps): VNode {
  const { team, task } = props;
  const [form, setForm] = useState<"drop" | "change">();
  const subject = subjectOf(team, task);
  const close = (): void => setForm(undefined);
  const isLanded = task.state === "landed";
  const mayDrop = task.state !== "dropped" && !task.taken;
  const { error, pending } = attemptOn(subject);
  const comments = commentsOn(subject).length;
  const buttons = (
    <div class="form choice">
      {takesNote(task) && !isLanded && <NoteForm {...props} close={close} />}
      {task.revising && <Withdraw {...props} />}
      {mayDrop && (
        <OnKey name="x">
          <button type="button" onClick={() => setForm("drop")}>
            Drop<Key name="x" />
          </button>
        </OnKey>
      )}
      {isLanded && (
        <OnKey name="c">
          <button type="button" class={comments ? "primary" : ""} onClick={() => setForm("change")}>
            Ask for a change{comments > 0 && <span class="count">{comments}</span>}
            <Key name="c" />
          </button>
        </OnKey>
      )}
      {isLanded && !task.taken && <Keep {...props} isPrimary={comments === 0} />}
    </div>
  );
  return (
    <>
      {(form === "drop" || pending.includes("task/drop")) && mayDrop
        ? <DropForm {...props} close={close} />
        : form === "change" && isLanded
        ? (
          <Opened focus="textarea">
            <NoteForm {...props} close={close} />
            <Cancel close={close} />
          </Opened>
        )
        : buttons}
      <Notice text={error?.message} />
    </>
  );
}

function Keep({ team, task, decided, isPrimary }: DecideProps & { isPrimary: boolean }): VNode {
  const subject = subjectOf(team, task);
  const query = { team, task: task.id, round: String(task.rounds) };
  const keep = async (): Promise<void> => {
    if (await act(subject, { route: "task/keep", query })) decided(`Kept ${task.id}.`);
  };
  const kind = isPrimary ? "primary" : undefined;
  return (
    <OnKey name="y">
      <Button key={task.rounds} subject={subject} route="task/keep" kind={kind} onClick={keep}>
        {task.kept ? "Kept" : "Keep"}
        <Key name="y" />
      </Button>
    </OnKey>
  );
}

/** What was asked for comes back into the box. */
function Withdraw({ team, task }: DecideProps): VNode {
  const subject = subjectOf(team, task);
  const withdraw = async (): Promise<void> => {
    if (!await act(subject, { route: "task/withdraw", query: { team, task: task.id } })) return;
    setDraft(subject, [task.note, draftOf(subject)].filter(Boolean).join("\n\n"));
  };
  return (
    <Button subject={subject} route="task/withdraw" onClick={withdraw}>Withdraw the change</Button>
  );
}

function NoteForm({ team, task, decided, close }: FormProps): VNode {
  const subject = subjectOf(team, task);
  const isLanded = task.state === "landed";
  const comments = commentsOn(subject);
  const note = noteWith(draftOf(subject), comments);
  const send = async (): Promise<void> => {
    const body = noteWith(draftOf(subject), comments);
    if (isLanded && !body) {
      const message = "Say what should change, or comment on a line.";
      return updateAttempt(subject, { error: { message } });
    }
    const query = { team, task: task.id };
    if (!await act(subject, { route: "task/retry", query, withDraft: true, body })) return;
    forgetComments(subject, comments);
    close();
    decided(isLanded ? `Asked for a change to ${task.id}.` : `Queued ${task.id} again.`);
  };
  const retry = task.canReturn && !note ? "Bring it back" : "Retry";
  return (
    <>
      {comments.length > 0 && <CommentList subject={subject} />}
      <TextBox
        subject={subject}
        label={isLanded ? "What should change" : "Note for the next try"}
        placeholder={isLanded ? "What should change?" : "A note for the next try…"}
        onEnter={send}
      />
      <Button subject={subject} route="task/retry" kind="primary" onClick={send}>
        {isLanded ? "Send" : retry}
      </Button>
    </>
  );
}

function DropForm({ team, task, decided, close }: FormProps): VNode {
  const subject = subjectOf(team, task);
  const isPending = attemptOn(subject).pending.includes("task/drop");
  const drop = async (): Promise<void> => {
    const query = { team, task: task.id };
    const dropped = await act<Dropped>(subject, { route: "task/drop", query });
    close();
    if (!dropped) return;
    const own = dropped.state === "landed" ? `the change to ${task.id}` : task.id;
    const others = dropped.others.map(({ id, state, reason }) =>
      ` ${id} is ${state}${reason ? `: ${reason.split("\n")[0]}` : ""}.`
    );
    decided(`Dropped ${own}.${others.join("")}`);
  };
  return (
    <Opened focus="button">
      <p>{isPending ? "Dropping it. That may take as long as a check." : costOfDrop(task)}</p>
      <Button subject={subject} route="task/drop" kind="danger" onClick={drop}>
        Drop this task
      </Button>
      {!isPending && <Cancel close={close} />}
    </Opened>
  );
}

function costOfDrop({ state, revising, neededBy }: WholeTask): string {
  const what = state === "landed" || revising
    ? "It leaves the branch, and the commits after it are checked again. You can bring it back."
    : "It is stopped if it runs. Its folder is removed, and its work is kept as a commit.";
  return neededBy.length > 0 ? `${what} That blocks ${someOf(neededBy)}.` : what;
}

/** A form that takes the buttons' place, and the focus. */
function Opened({ focus, children }: { focus: string; children: ComponentChildren }): VNode {
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>(focus)?.focus(), []);
  // The key that opened it may still be down.
  const onKeyDownCapture = (event: KeyboardEvent): void => {
    if (!event.repeat || event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
  };
  return <div class="form opened" ref={form} onKeyDownCapture={onKeyDownCapture}>{children}</div>;
}

function Cancel({ close }: { close(): void }): ComponentChild {
  return (
    <OnKey name="Escape">
      <button type="button" class="quiet" onClick={close}>Cancel</button>
    </OnKey>
  );
}
