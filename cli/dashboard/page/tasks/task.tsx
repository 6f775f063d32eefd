import type { ComponentChild, ComponentChildren, VNode } from "preact";
import { formatDuration } from "../../../../team/time.ts";
import { count } from "../../../../team/words.ts";
import type { WholeTask } from "../../task_shapes.ts";
import { act } from "../actions.ts";
import { AskForm } from "../needs/asks.tsx";
import { Button } from "../parts/controls.tsx";
import { Diff } from "../parts/diff.tsx";
import { Card, Empty, Loading } from "../parts/layout.tsx";
import { Badge } from "../parts/marks.tsx";
import { Cause, Output, Reply, revealed, Verbatim } from "../parts/text.tsx";
import { linkTo } from "../place.ts";
import { present, state } from "../store.ts";
import { Blockers } from "./blockers.tsx";
import { lineNotesFor, subjectOf, takesNote } from "./comments.tsx";
import { Decide } from "./decide.tsx";
import { costOf } from "./figures.ts";
import { Finding, Findings, Rounds } from "./judgement.tsx";
import { whereChecked } from "./queue.tsx";
import { OnKey } from "./shortcuts.tsx";
import { RunNeeded } from "./start_run.tsx";

interface TaskPageProps {
  team: string;
  id: string;
  /** In a review, the links to the steps before and after, which stand beside the buttons. */
  steps?: [ComponentChild, ComponentChild];
  decided(outcome: string): void;
}

/** One task: what was asked, what stands behind its work, its changes, and what can be done. */
export function TaskPage({ team, id, steps, decided }: TaskPageProps): VNode {
  const problem = state.problems.task;
  const task = problem ? undefined : state.views.task;
  const rounds = task && <Rounds history={task.history} />;
  // The first question about work that passed is what it changed, and about other work why it didn't.
  const isFailed = task?.state === "failed";
  return (
    <div class="desk">
      <div class="papers">
        {problem && (
          <Card>
            <Empty title="Task not found" help={problem} />
          </Card>
        )}
        {!problem && !task && <Loading />}
        {task && <Overview team={team} task={task} isBrief={steps !== undefined} />}
        {isFailed && rounds}
        {task?.startedAt && (
          <Diff
            key="diff"
            source={{ team, task: id }}
            version={`${task.state} ${task.rounds} ${task.commit}`}
            notes={takesNote(task) ? lineNotesFor(subjectOf(team, task)) : undefined}
          />
        )}
        {!isFailed && rounds}
      </div>
      {(task || steps) && (
        <div class="decide" role="group" aria-label="What becomes of it">
          {steps?.[0]}
          {task && <Decide team={team} task={task} decided={decided} />}
          {steps?.[1]}
        </div>
      )}
    </div>
  );
}

function Overview(
  { team, task, isBrief }: { team: string; task: WholeTask; isBrief: boolean },
): VNode {
  const { id, title, body, reply, asks, message, liveOutput } = task;
  const isLanded = task.state === "landed";
  const hasPassed = isLanded || task.history.at(-1)?.waitsFor !== undefined;
  return (
    <section class="card overview" aria-label={`Task ${id}`}>
      <div class="title">
        <h2>{title}</h2>
        <Badge state={task.taken ? "taken" : task.kept ? "kept" : task.state} />
      </div>
      <Facts task={task} />
      {task.blockers.length === 0 && asks.length === 0 && (
        <Cause tone={task.state === "failed" ? "red" : "amber"} text={task.reason} />
      )}
      <Blockers team={team} task={task} />
      {asks.map((ask) => (
        <div key={ask.id} class="notice blue asking">
          <b>{ask.kind === "question" ? "It asks you" : "It needs your approval for"}</b>
          <OnKey name={ask.kind === "approval" ? "a" : ""}>
            <AskForm ask={ask} />
          </OnKey>
        </div>
      ))}
      {task.state === "queued" && !isBrief && <RunNeeded team={team} />}
      {liveOutput !== null && <Output text={liveOutput} />}
      <Note team={team} task={task} />
      {hasPassed && message && <Message text={message} />}
      {(hasPassed || task.pullRequest) && <Findings task={task} />}
      <ul class="findings">
        {body.trim() && (
          <Said name="Task" text={body} isOpen={!hasPassed && !isBrief}>
            <Verbatim text={body} />
          </Said>
        )}
        {reply?.trim() && (
          <Said name="Reply" text={reply} isOpen={!hasPassed && !isBrief}>
            <Reply text={reply} />
          </Said>
        )}
      </ul>
    </section>
  );
}

function Facts({ task }: { task: WholeTask }): VNode {
  const { id, member, rounds, workedMs, workingSince, after, issue, session } = task;
  const ms = workedMs + (workingSince ? Math.max(0, present() - Date.parse(workingSince)) : 0);
  const facts = [
    <span key="id" class="id">{id}</span>,
    issue !== null && `issue #${issue}`,
    member,
    rounds > 1 && count(rounds, "round"),
    ms > 0 && `${formatDuration(ms < 1000 ? ms : Math.floor(ms / 1000) * 1000)} of work`,
    costOf(task),
    whereChecked(task),
    after.length > 0 && (
      <span class="after">
        after{after.map((other) => <a key={other} href={linkTo({ task: other })}>{other}</a>)}
      </span>
    ),
    task.check && (
      <>
        check <code>{revealed(task.check)}</code>
      </>
    ),
    task.commit && (
      <span class="id" title={task.branch ?? undefined}>{task.commit.slice(0, 7)}</span>
    ),
    session && <a key="session" href={linkTo({ member: session })}>Transcript</a>,
  ];
  return <ul class="facts">{facts.map((fact, i) => fact && <li key={i}>{fact}</li>)}</ul>;
}

function Note({ team, task }: { team: string; task: WholeTask }): ComponentChild {
  const { id, note, state, revising } = task;
  const subject = subjectOf(team, task);
  const isIdle = ["queued", "blocked", "failed", "unchanged", "dropped"].includes(state);
  const clear = (): void =>
    void act(subject, { route: "task/clear-note", query: { team, task: id } });
  return note && (
    <div class="prompt note">
      <b>{revising || state === "landed" ? "You asked" : "Each try is told this note"}</b>
      {isIdle && !revising && (
        <Button subject={subject} route="task/clear-note" kind="quiet" onClick={clear}>
          Remove the note
        </Button>
      )}
      <Verbatim text={note} />
    </div>
  );
}

/** A commit's message to the letter, with the trailers in the background. */
function Message({ text }: { text: string }): VNode {
  const [, subject, body, trailers] = text.match(/^([^\n]*)(.*?)((?:\n[\w-]+: [^\n]*)*)$/s) ?? [];
  return (
    <div class="commit-message" role="group" aria-label="Commit message">
      <b>{revealed(subject)}</b>
      {body.trim() && <p>{revealed(body.trim())}</p>}
      {trailers && (
        <p class="dim trailers">
          {trailers.trim().split("\n").map((line) => <span key={line}>{revealed(line)}</span>)}
        </p>
      )}
    </div>
  );
}

function Said(
  { name, text, isOpen, children }: {
    name: string;
    text: string;
    isOpen: boolean;
    children: ComponentChildren;
  },
): VNode {
  return (
    <Finding tone="said" name={name} more={children} isOpen={isOpen}>
      <span class="dim opening">{text.trim().split("\n")[0].slice(0, 200)}</span>
    </Finding>
  );
}
