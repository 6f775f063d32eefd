/** How a task's work was judged: in the end, and round by round. */
import type { ComponentChild, ComponentChildren, VNode } from "preact";
import { count } from "../../../../team/words.ts";
import { testChanges } from "../../../observe/task_words.ts";
import type { TaskRound, WholeTask } from "../../task_shapes.ts";
import { Card } from "../parts/layout.tsx";
import { Badge, Prose } from "../parts/marks.tsx";
import { Output, Reply, revealed, Verbatim } from "../parts/text.tsx";

const VERDICTS = { approve: "approved", reject: "rejected" };
const SIGNS = { green: "✓", amber: "!", red: "✕", blue: "↗", plain: "–", said: "≡" };

/** What stands behind the work on show. What it lacks is said too. */
export function Findings({ task }: { task: WholeTask }): VNode {
  const { flakes, pullRequest, heldUp, comments } = task;
  const isLanded = task.state === "landed";
  // If a landed task has a round that waits, that is of a change which was withdrawn.
  const { check, review, oldTests, commit } =
    task.history.findLast(({ failure, waitsFor }) => !failure && !(isLanded && waitsFor)) ?? {};
  // A commit that comes back is checked again, but not reviewed again.
  const approval = review ?? task.history.findLast(({ review }) => review?.verdict === "approve")
    ?.review;
  const tests = testChanges(task);
  return (
    <ul class="findings">
      {check && (
        <Finding
          tone="green"
          name="Check"
          more={check.output.trim() && <Output text={check.output} />}
        >
          <code>{revealed(check.command)}</code> passed
          {flakes > 0 && `, with ${count(flakes, "flake")}`}
        </Finding>
      )}
      {!check && isLanded && <Finding tone="amber" name="Check">None ran on it</Finding>}
      {isLanded && review && (
        <Finding tone="green" name="Review" more={<Reply text={review.text} />}>
          {review.reviewer} approved <span class="dim">· {review.text.trim().split("\n")[0]}</span>
        </Finding>
      )}
      {isLanded && !review && (
        <Finding tone="plain" name="Review">
          {approval ? `${approval.reviewer} approved an earlier round` : "Nobody reviewed it"}
        </Finding>
      )}
      {tests && (
        <Finding
          tone="amber"
          name="Tests"
          isOpen={!isLanded}
          more={oldTests && <Output text={oldTests.output} />}
        >
          It {revealed(tests)}
          {oldTests && ". As they were, the check fails"}
        </Finding>
      )}
      {/* Tests weren't looked at before rounds had commits. */}
      {!tests && isLanded && commit && (
        <Finding tone="green" name="Tests">It changes no existing test</Finding>
      )}
      {pullRequest && (
        <Finding tone="blue" name="Pull request">
          <PullRequest link={pullRequest} />
        </Finding>
      )}
      {heldUp && <Finding tone="amber" name="Held up">{heldUp}</Finding>}
      {comments.map(({ author, place, text }, i) => (
        <Finding key={i} tone="amber" name="Comment" more={<Verbatim text={text} />}>
          By {author}
          {place && ` on ${place}`}, which no agent has seen
        </Finding>
      ))}
    </ul>
  );
}

export function PullRequest({ link }: { link: NonNullable<WholeTask["pullRequest"]> }): VNode {
  const href = /^https?:\/\//.test(link.url) ? link.url : undefined;
  return (
    <a class="action" href={href} target="_blank" rel="noreferrer">#{link.number} {link.state}</a>
  );
}

export function Rounds({ history }: { history: TaskRound[] }): ComponentChild {
  return history.length > 0 && (
    <Card title="Rounds">{history.map((round, i) => <Round key={i} round={round} />)}</Card>
  );
}

interface FindingProps {
  tone: keyof typeof SIGNS;
  name: string;
  /** What it unfolds to. */
  more?: ComponentChild;
  isOpen?: boolean;
  children: ComponentChildren;
}

export function Finding({ tone, name, more, isOpen, children }: FindingProps): VNode {
  const gist = (
    <>
      <span class={`sign ${tone}`} aria-hidden="true">{SIGNS[tone]}</span>
      <b>{name}</b>
      <span class="gist">{children}</span>
    </>
  );
  if (!more) return <li class="finding">{gist}</li>;
  return (
    <li>
      <details open={isOpen}>
        <summary class="finding">{gist}</summary>
        <div class="unfolded">{more}</div>
      </details>
    </li>
  );
}

function Round({ round }: { round: TaskRound }): VNode {
  const { number, check, oldTests, review, failure, waitsFor, findings = [] } = round;
  return (
    <article class="turn round">
      <div class="line">
        <b>Round {number}</b>
        <Badge state={failure ? "failed" : waitsFor ? "waiting" : "passed"} />
      </div>
      {failure && (
        <p class="why">
          <Prose text={failure.message.replace(/^\S+'s work /, "It ")} />
        </p>
      )}
      <Check check={check} />
      <Check check={oldTests} how=" with the old tests" />
      <Output text={findings.join("\n")} />
      {review && (
        <div class="judgement">
          <p>
            Review by <b>{review.reviewer}</b>{" "}
            <Badge state={review.verdict ? VERDICTS[review.verdict] : "no_verdict"} />
          </p>
          <Reply text={review.text} />
        </div>
      )}
    </article>
  );
}

function Check({ check, how }: { check: TaskRound["check"]; how?: string }): ComponentChild {
  return check && (
    <div class="judgement">
      <p>
        Check <code>{revealed(check.command)}</code>
        {how} <span class={check.exitCode === 0 ? "exit" : "exit red"}>exit {check.exitCode}</span>
      </p>
      <Output text={check.output} />
    </div>
  );
}
