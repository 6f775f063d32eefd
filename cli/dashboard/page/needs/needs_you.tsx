import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { NeedView } from "../../shapes.ts";
import { act, attemptOn } from "../actions.ts";
import type { Query } from "../api.ts";
import { ago, teamLabel } from "../format.ts";
import { Command } from "../parts/command.tsx";
import { kept } from "../kept.ts";
import { Button } from "../parts/controls.tsx";
import { Card, ShowAll } from "../parts/layout.tsx";
import { Dot, Notice, Prose } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { state } from "../store.ts";
import { AskForm } from "./asks.tsx";
import { placeOfCause } from "./kinds.ts";

const FIRST_SHOWN = 3;

/** All that waits for the person, in every team, the most urgent first. */
export function NeedsYou(): VNode {
  const [retried, setRetried] = useState<NeedView>();
  const showsAll = kept("all needs", false);
  const needs = state.views.needs?.needs ?? [];
  return (
    <>
      {needs.length > 0 && (
        <div id="needs" tabindex={-1}>
          <Card title="Needs you" aside={<span class="aside">{needs.length} in all teams</span>}>
            <ul class="needs">
              {needs.slice(0, showsAll ? undefined : FIRST_SHOWN).map((need) => (
                <Need key={need.id} need={need} onRetried={setRetried} />
              ))}
            </ul>
            {needs.length > FIRST_SHOWN && <ShowAll name="all needs" total={needs.length} />}
          </Card>
        </div>
      )}
      {retried && (
        <p class="notice blue" role="status">
          {retried.task} was put back among the tasks, for a run to take up.{" "}
          <a href={linkTo({ ...placeOfCause(retried), task: "" })}>See or start the run</a>
        </p>
      )}
    </>
  );
}

function Need({ need, onRetried }: { need: NeedView; onRetried(need: NeedView): void }): VNode {
  const { id, team, headline, cause, commands, since, request, task, message } = need;
  const offers = (name: string): boolean =>
    commands.some((command) => command.startsWith(`lmctl ${name} `));
  const canRetry = offers("task retry");
  const button = (label: string, route: string, query: Query): VNode => (
    <Button
      subject={id}
      route={route}
      kind={route === "dismiss" ? "quiet" : undefined}
      label={`${label}: ${headline}`}
      onClick={async () =>
        await act(id, { route, query }) && route === "task/retry" && onRetried(need)}
    >
      {label}
    </Button>
  );
  return (
    <li class="need">
      <div class="what">
        <div class="line">
          <Dot tone={request ? "waiting" : "failed"} />
          <a href={linkTo(placeOfCause(need))}>{headline}{need.title && `: ${need.title}`}</a>
          <span class="dim">{team && teamLabel(team)}</span>
          <time>{ago(since)}</time>
        </div>
        {request && <AskForm ask={request} />}
        {!request && (
          <p>
            <Prose text={cause} />
          </p>
        )}
        {!request && !canRetry && (
          <p class="commands">
            {commands.map((command) => <Command key={command} text={command} />)}
          </p>
        )}
        <Notice text={!request && attemptOn(id).error?.message} />
      </div>
      <div class="form">
        {canRetry && team && task && button("Retry", "task/retry", { team, task })}
        {offers("mail deliver") && message && button("Deliver", "deliver", { message })}
        {need.canDismiss && button("Dismiss", "dismiss", { need: id })}
      </div>
    </li>
  );
}
