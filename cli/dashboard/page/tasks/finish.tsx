/** The end of a review: what was decided, and the two ways to take the work. */
import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import { count, someOf } from "../../../../team/words.ts";
import type { Merge, Published, ReviewStep, TaskViews } from "../../task_shapes.ts";
import { act, attemptOn, draftOf } from "../actions.ts";
import { Command } from "../parts/command.tsx";
import { Button } from "../parts/controls.tsx";
import { Card, Empty } from "../parts/layout.tsx";
import { Notice } from "../parts/marks.tsx";
import { Output, Verbatim } from "../parts/text.tsx";
import { state } from "../store.ts";
import { commentsOn, subjectOf } from "./comments.tsx";
import { Finding, PullRequest } from "./judgement.tsx";
import { RunNeeded } from "./start_run.tsx";

const DID = { opened: "Opened", pushed: "Pushed", current: "Up to date" };
const WOULD = { opened: "Would open", pushed: "Would push", current: "Up to date" };

export function Finish(
  { team, view, back }: { team: string; view: TaskViews["review"]; back: ComponentChild },
): VNode {
  const { steps, merges } = view;
  const idsOf = (test: (step: ReviewStep) => unknown): string[] =>
    steps.filter(test).map(({ id }) => id);
  const those = (wanted: ReviewStep["standing"]): string[] =>
    idsOf(({ standing }) => standing === wanted);
  const sums = Object.entries({
    "kept": those("kept"),
    "to be changed": those("revising"),
    "dropped": those("dropped"),
    "not landed yet": those("pending"),
    "waiting for your approval": those("asking"),
    "unread": those("unread"),
  }).filter(([, ids]) => ids.length > 0);
  const isDone = those("unread").length + those("asking").length === 0;
  const unsent = idsOf((step) =>
    commentsOn(subjectOf(team, step)).length > 0 || draftOf(subjectOf(team, step)).trim()
  );
  const dropping = idsOf((step) => attemptOn(subjectOf(team, step)).pending.includes("task/drop"));
  const { open } = state.views.run?.last ?? {};
  const hasWork = open && open.queued + open.running > 0;
  return (
    <div class="desk">
      <div class="papers">
        {steps.length === 0
          ? (
            <Card>
              <Empty
                title="Nothing to review"
                help="Tasks come here when they land, until you take them."
              />
            </Card>
          )
          : (
            <section class="card overview" aria-label="Your review">
              <div class="title">
                <h2>{isDone ? "You have read it all" : "Some work still awaits your word"}</h2>
              </div>
              <p>{sums.map(([words, ids]) => `${ids.length} ${words}`).join(" · ")}</p>
              <Notice
                tone="amber"
                text={unsent.length > 0 && `What you wrote on ${someOf(unsent)} isn't sent.`}
              />
              {hasWork && <RunNeeded team={team} />}
            </section>
          )}
        <Notice
          tone="blue"
          text={dropping.length > 0 && `The branch is being rebuilt without ${someOf(dropping)}.`}
        />
        {dropping.length === 0 &&
          merges.map((merge) => (
            <Take
              key={merge.command}
              team={team}
              merge={merge}
              steps={steps}
            />
          ))}
      </div>
      {steps.length > 0 && <div class="decide">{back}</div>}
    </div>
  );
}

function Take({ team, merge, steps }: { team: string; merge: Merge; steps: ReviewStep[] }): VNode {
  const { branch, base, tasks, command, hasRemote } = merge;
  const own = steps.filter(({ id }) => tasks.includes(id));
  const those = (wanted: ReviewStep["standing"]): string[] =>
    own.filter(({ standing }) => standing === wanted).map(({ id }) => id);
  const [unread, revising] = [those("unread"), those("revising")];
  const warnings = [
    unread.length > 0 && `The branch has work that you haven't read: ${someOf(unread)}.`,
    revising.length > 0 &&
    `Until a run has made your change, the branch has the old work of ${someOf(revising)}.`,
  ];
  return (
    <Card title={`Take ${count(tasks.length, "task")} into ${base}`}>
      <div class="take">
        <p>
          Merge <code>{branch}</code> in a terminal:
        </p>
        <Command text={command} />
        <Notice tone="amber" text={warnings.filter(Boolean).join(" ")} />
      </div>
      {hasRemote && those("kept").length > 0 && <Publish team={team} ids={those("kept")} />}
    </Card>
  );
}

/** Nothing goes out before the person has seen what would, and then only that. */
function Publish({ team, ids }: { team: string; ids: string[] }): VNode {
  const [seen, setSeen] = useState<Published & { isDry: boolean }>();
  const [isDraft, setDraft] = useState(false);
  const subject = `publish ${team}`;
  const publish = async (ids: string[], isDry: boolean): Promise<void> => {
    const query = { team, "dry-run": isDry ? "yes" : "", draft: isDraft ? "yes" : "" };
    const answer = await act<Published>(subject, {
      route: "task/publish",
      query,
      body: ids.join("\n"),
    });
    setSeen(answer && { ...answer, isDry });
  };
  const ready = (seen?.isDry ? seen.tasks : [])
    .filter(({ id, outcome }) => ids.includes(id) && (outcome === "opened" || outcome === "pushed"))
    .map(({ id }) => id);
  return (
    <div class="take">
      <p>Or give each task that you kept a branch and a pull request.</p>
      <ul class="findings">
        {seen?.tasks.map((task) => <Sent key={task.id} task={task} isDry={seen.isDry} />)}
      </ul>
      <Notice tone="amber" text={seen?.warnings.join("\n")} />
      <Notice text={attemptOn(subject).error?.message ?? seen?.fault} />
      <div class="form">
        <Button
          key={ready.join()}
          subject={subject}
          route="task/publish"
          kind={ready.length > 0 ? "primary" : undefined}
          onClick={() => ready.length > 0 ? publish(ready, false) : publish(ids, true)}
        >
          {ready.length > 0
            ? `Publish ${count(ready.length, "task")}`
            : "See what would be published"}
        </Button>
        {ready.length > 0 && (
          <label>
            <input type="checkbox" checked={isDraft} onChange={() => setDraft(!isDraft)} />
            As drafts
          </label>
        )}
      </div>
    </div>
  );
}

function Sent({ task, isDry }: { task: Published["tasks"][number]; isDry: boolean }): VNode {
  const { id, title, outcome, branch, base, pullRequest, body, answer, reason, hint } = task;
  const isOut = outcome !== "waiting" && outcome !== "failed";
  const more = isDry ? body && <Verbatim text={body} /> : answer && <Output text={answer} />;
  return (
    <>
      <Finding
        tone={!isOut ? "amber" : isDry ? "blue" : "green"}
        name={isOut ? (isDry ? WOULD : DID)[outcome] : "Held up"}
        more={!pullRequest && more}
      >
        <span class="id">{id}</span> {title} {pullRequest
          ? <PullRequest link={pullRequest} />
          : <span class="dim">{branch} → {base}</span>}
      </Finding>
      {reason && (
        <li>
          <Notice tone="amber" text={[reason, hint].filter(Boolean).join("; ")} />
        </li>
      )}
    </>
  );
}
