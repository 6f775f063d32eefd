/** Starting a run, once the person has seen the flags that it keeps, and stopping it. */
import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { count } from "../../../../team/words.ts";
import type { NextRun, Started } from "../../task_shapes.ts";
import { act, attemptOn, draftOf, setDraft, updateAttempt } from "../actions.ts";
import { keep, kept } from "../kept.ts";
import { Command } from "../parts/command.tsx";
import { Button } from "../parts/controls.tsx";
import { Notice } from "../parts/marks.tsx";
import { Cause, revealed } from "../parts/text.tsx";
import { state, update } from "../store.ts";
import { Key, OnKey } from "./shortcuts.tsx";

const ENVIRONMENT =
  "It has the environment of the relay, and goes on if this page or the relay ends.";

/** The team whose form is open. */
let opened: string | undefined;

/** For wherever work has just been queued: it says if no run will take that up. */
export function RunNeeded({ team }: { team: string }): ComponentChild {
  const { run } = state.views;
  if (!run) return null;
  if (run.last?.state === "running") {
    return (
      <Notice
        tone="blue"
        text={run.next.isRunning
          ? "A run is going, and takes up what is queued."
          : "The run that is going has only the tasks that it was given."}
      />
    );
  }
  const queued = run.last?.open.queued;
  return (
    <div class="run-needed">
      <div class="form">
        <p>
          No run is going{queued ? `, and ${count(queued, "task")} can't start without one` : ""}.
        </p>
        <RunButton team={team} isPrimary />
      </div>
      <RunForm team={team} />
    </div>
  );
}

/** It stops the run that is going, or else opens the form. */
export function RunButton(
  { team, isPrimary }: { team: string; isPrimary: boolean },
): ComponentChild {
  const subject = `run ${team}`;
  if (state.views.run?.last?.state === "running") {
    const stop = (): void => void act(subject, { route: "run/stop", query: { team } });
    return (
      <Button subject={subject} route="run/stop" kind="danger" onClick={stop}>Stop the run</Button>
    );
  }
  return opened !== team && (
    <OnKey name="s">
      <button type="button" class={isPrimary ? "primary" : ""} onClick={() => open(team)}>
        Start a run…<Key name="s" />
      </button>
    </OnKey>
  );
}

export function RunForm({ team }: { team: string }): VNode {
  const { next, last } = state.views.run ?? {};
  const { error, note } = attemptOn(`run ${team}`);
  const isRunning = last?.state === "running";
  return (
    <>
      {opened === team && next && !isRunning && (
        <Flags team={team} next={next} hasFailed={last?.errorKind === "check_failed"} />
      )}
      <Cause text={error?.message ?? null} />
      <Notice tone="amber" text={isRunning && note} />
    </>
  );
}

/** Why the last start from this page failed, if it did. */
export function startError(team: string): string | undefined {
  return attemptOn(`run ${team}`).error?.message;
}

function open(team: string | undefined): void {
  opened = team;
  update({});
}

function Flags(
  { team, next, hasFailed }: { team: string; next: NextRun; hasFailed: boolean },
): VNode {
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>("button.primary")?.focus(), []);
  const subject = `run ${team}`;
  const shown = [...next.kept, ...next.again].join(" ");
  const switches = { ask: true, "allow-failing": hasFailed && !shown.includes("--allow-failing") };
  const start = async (): Promise<void> => {
    const values = ["budget", "until"].map((name) => [name, draftOf(`${subject} ${name}`).trim()]);
    const chosen = Object.entries(switches)
      .map((
        [name, isOffered],
      ) => [name, isOffered && kept(`${subject} ${name}`, false) ? "yes" : ""]);
    const query = { team, kept: shown, ...Object.fromEntries([...values, ...chosen]) };
    const started = await act<Started>(subject, { route: "run/start", query });
    if (!started) return;
    for (const [name] of values) setDraft(`${subject} ${name}`, "");
    for (const [name] of chosen) keep(`${subject} ${name}`, false);
    updateAttempt(subject, { note: started.warnings.join("\n") });
    open(undefined);
  };
  const field = (name: string, label: string, placeholder: string): VNode => (
    <label>
      {label}
      <input
        placeholder={placeholder}
        value={draftOf(`${subject} ${name}`)}
        onInput={({ currentTarget }) => setDraft(`${subject} ${name}`, currentTarget.value)}
      />
    </label>
  );
  const box = (name: string, label: string): VNode => (
    <label>
      <input
        type="checkbox"
        checked={kept(`${subject} ${name}`, false)}
        onChange={({ currentTarget }) => keep(`${subject} ${name}`, currentTarget.checked)}
      />
      {label}
    </label>
  );
  const flags = [...next.kept, next.again.join(" ")].filter(Boolean);
  return (
    <div class="start" role="group" aria-label="Start a run" ref={form}>
      <p class="kept">
        <b>{flags.length > 0 ? "It keeps" : "It keeps no flags, and goes by the teamfile."}</b>
        {flags.map((flag) => <code key={flag}>{revealed(flag)}</code>)}
      </p>
      <div class="form">
        {field("budget", "Budget in $", shown.includes("--budget") ? "as kept" : "none")}
        {field("until", "Start no task after", "07:00")}
        {box("ask", "Wait for my answers")}
        {switches["allow-failing"] && box("allow-failing", "Start though the check fails")}
      </div>
      <div class="form">
        <Button key={shown} subject={subject} route="run/start" kind="primary" onClick={start}>
          Start the run
        </Button>
        <OnKey name="Escape">
          <button type="button" class="quiet" onClick={() => open(undefined)}>Cancel</button>
        </OnKey>
      </div>
      <p class="dim">
        {ENVIRONMENT} For other flags, add them to <Command text={next.command} />
      </p>
    </div>
  );
}
