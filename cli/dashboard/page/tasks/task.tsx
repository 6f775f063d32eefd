import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import { formatDuration } from "../../../../team/time.ts";
import { price } from "../../../../team/words.ts";
import type { TaskRound, WholeTask } from "../../shapes.ts";
import { act, attemptOn } from "../actions.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Diff } from "../parts/diff.tsx";
import { Card, Empty } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Badge, Notice } from "../parts/marks.tsx";
import { Output, revealed, Verbatim } from "../parts/text.tsx";
import { linkTo } from "../place.ts";
import { present, state } from "../store.ts";

const RETRIABLE = ["failed", "unchanged", "dropped"];
const VERDICTS = { approve: "approved", reject: "rejected" };

/** One task: what was asked, each round's check and review, and its changes. */
export function TaskPage({ team, id }: { team: string; id: string }): VNode {
  const problem = state.problems.task;
  const task = problem ? undefined : state.views.task;
  return (
    <>
      <p class="crumbs">
        <a class="action" href={linkTo({ task: "" })}>← All tasks</a>
      </p>
      {problem && (
        <Card>
          <Empty title="Task not found" help={problem} />
        </Card>
      )}
      {task && (
        <>
          <Card title={`Task ${task.id}`} aside={<Badge state={task.state} />}>
            <Overview task={task} />
            <Actions team={team} task={task} />
          </Card>
          {task.history.length > 0 && (
            <Card title="Rounds">
              {task.history.map((round, i) => <Round key={i} round={round} />)}
            </Card>
          )}
          {task.startedAt && (
            <Diff source={{ team, task: id }} version={`${task.state} ${task.rounds}`} />
          )}
        </>
      )}
    </>
  );
}

function Overview({ task }: { task: WholeTask }): VNode {
  const { startedAt, endedAt, reason } = task;
  const facts = {
    Member: task.member,
    Cost: task.rounds > 0 && price(task),
    Time: startedAt &&
      formatDuration((endedAt ? Date.parse(endedAt) : present()) - Date.parse(startedAt)),
    After: task.after.join(", "),
    Check: task.check,
    Branch: task.branch,
    Commit: task.commit?.slice(0, 12),
  };
  return (
    <div class="turn">
      <h3>{task.title}</h3>
      <dl class="facts">
        {Object.entries(facts).map(([name, fact]) =>
          fact && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </div>
          )
        )}
      </dl>
      {task.body.trim() && (
        <div class="prompt">
          <Markdown text={task.body} />
        </div>
      )}
      {task.note && (
        <div class="prompt">
          <b>Note</b>
          <Verbatim text={task.note} />
        </div>
      )}
      {task.reply && (
        <div class="reply">
          <Markdown text={task.reply} />
        </div>
      )}
      <Notice
        tone={task.state === "failed" ? "red" : "amber"}
        text={reason?.split("\n")[0].replace(/:$/, "")}
      />
      {task.history.length === 0 && <Output text={reason?.split("\n").slice(1).join("\n") ?? ""} />}
    </div>
  );
}

function Actions({ team, task }: { team: string; task: WholeTask }): ComponentChild {
  const [isConfirming, setConfirming] = useState(false);
  const subject = `task ${team} ${task.id}`;
  const query = { team, task: task.id };
  const retry = (): void => void act(subject, { route: "task/retry", query, withDraft: true });
  const drop = (): void => {
    setConfirming(false);
    act(subject, { route: "task/drop", query });
  };
  if (task.state === "landed") return null;
  return (
    <div class="form">
      {RETRIABLE.includes(task.state) && (
        <>
          <TextBox
            subject={subject}
            label="Note for the next try"
            placeholder="A note for the next try…"
            onEnter={retry}
          />
          <Button subject={subject} route="task/retry" kind="primary" onClick={retry}>Retry</Button>
        </>
      )}
      {task.state !== "dropped" && (
        <Button
          subject={subject}
          route="task/drop"
          onClick={() => setConfirming(!isConfirming)}
        >
          {isConfirming ? "Cancel" : "Drop"}
        </Button>
      )}
      {isConfirming && <button type="button" class="danger" onClick={drop}>Drop this task</button>}
      <Notice
        tone="amber"
        text={isConfirming &&
          "It is stopped if it runs. Its folder is removed, and its work is kept as a commit."}
      />
      <Notice text={attemptOn(subject).error?.message} />
    </div>
  );
}

function Round({ round: { number, check, review, failure } }: { round: TaskRound }): VNode {
  const isExplained = (check && check.exitCode !== 0) || review?.verdict === "reject";
  return (
    <article class="turn round">
      <div class="line">
        <b>Round {number}</b>
        <Badge state={failure ? "failed" : "passed"} />
      </div>
      {check && (
        <div class="judgement">
          <p>
            Check <code>{revealed(check.command)}</code>{" "}
            <span class={check.exitCode === 0 ? "exit" : "exit red"}>exit {check.exitCode}</span>
          </p>
          <Output text={check.output} />
        </div>
      )}
      {review && (
        <div class="judgement">
          <p>
            Review by <b>{review.reviewer}</b>{" "}
            <Badge state={review.verdict ? VERDICTS[review.verdict] : "no_verdict"} />
          </p>
          <Markdown text={review.text} />
        </div>
      )}
      <Notice text={!isExplained && failure?.message} />
    </article>
  );
}
