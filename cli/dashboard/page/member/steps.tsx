import type { VNode } from "preact";
import { count } from "../../../../team/words.ts";
import type { TranscriptTurn } from "../../shapes.ts";
import { Output, revealed } from "../parts/text.tsx";

type Step = TranscriptTurn["events"][number];

const LIVE_STEPS = 8;
const LABELS: Partial<Record<Step["type"], string>> = {
  denied: "denied",
  retry: "retry",
  notice: "notice",
  steered: "steered",
  asked: "asked",
};

/** What a turn did. While it runs, its latest steps are in view. */
export function Steps({ turn: { events, replyText, state } }: { turn: TranscriptTurn }): VNode {
  // A turn's last words are an event too, cut short.
  const earlier = events
    .filter(({ type, text }) =>
      type !== "text" || !replyText?.startsWith(text.replace(/.?…$/s, ""))
    )
    .map((step, i) => <StepItem key={i} step={step} />);
  const live = state === "running" ? earlier.splice(-LIVE_STEPS) : [];
  const tallies = (["denied", "steered"] as const).map((kind) => {
    const times = events.filter(({ type }) => type === kind).length;
    return times > 0 && <b key={kind}>, {times} {kind}</b>;
  });
  return (
    <>
      {earlier.length > 0 && (
        <details class="steps">
          <summary>
            {count(earlier.length, live.length > 0 ? "earlier step" : "step")}
            {tallies}
          </summary>
          <ol>{earlier}</ol>
        </details>
      )}
      {live.length > 0 && (
        <div class="steps">
          <ol>{live}</ol>
        </div>
      )}
    </>
  );
}

function StepItem({ step: { type, text, exitCode } }: { step: Step }): VNode {
  if (type === "tool_result") {
    return (
      <li>
        <Output text={text} />
        {exitCode != null && (
          <span class={exitCode === 0 ? "exit" : "exit red"}>exit {exitCode}</span>
        )}
      </li>
    );
  }
  return (
    <li class={`of-${type}`}>
      {LABELS[type] && <b>{`${LABELS[type]} `}</b>}
      {type === "text" ? text : revealed(text)}
    </li>
  );
}
