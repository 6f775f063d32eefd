import type { ComponentChild, VNode } from "preact";
import { formatDuration, localTime } from "../../../../team/time.ts";
import { price } from "../../../../team/words.ts";
import type { TranscriptTurn } from "../../shapes.ts";
import { elapsed, nameOf, spaced, teamOf } from "../format.ts";
import { Dot, Prose } from "../parts/marks.tsx";
import { Output, Reply, Verbatim } from "../parts/text.tsx";
import { TURN_KINDS } from "../../../../team/turn_kinds.ts";
import { Steps } from "./steps.tsx";

const LONG_TEXT = 700;

/** One turn of a transcript: the message, the steps taken, and the reply or the failure. */
export function Turn({ turn, address }: { turn: TranscriptTurn; address: string }): VNode {
  const { id, kind, from, startedAt, draft } = turn;
  const teamfile = teamOf(address).replace(/.*\//, "");
  const sender = from?.replace(`${teamfile}:`, "") ?? "operator";
  // The heading already says who is asking.
  const naming = `[lmctl] Message from ${sender}:\n`;
  const prompt = turn.prompt.slice(turn.prompt.startsWith(naming) ? naming.length : 0);
  const isBriefing = TURN_KINDS[kind].briefing === true;
  const gist = isBriefing ? "A new session, with its briefing" : `${prompt.slice(0, 200)}…`;
  return (
    <article class="turn" id={id === null ? undefined : `turn-${id}`} tabindex={-1}>
      <div class="line">
        {TURN_KINDS[kind].judging ? <b>{nameOf(address)}'s work</b> : (
          <>
            <b>{sender}</b>
            <span class="dim">→ {nameOf(address)}</span>
          </>
        )}
        {kind !== "chat" && <span class="kind">{kind}</span>}
        {turn.standIn && <span class="kind">{turn.standIn} stood in</span>}
        <time>{startedAt && localTime(Date.parse(startedAt))}</time>
      </div>
      {isBriefing || prompt.length > LONG_TEXT
        ? (
          <details class="prompt">
            <summary>{gist}</summary>
            <Verbatim text={prompt} />
          </details>
        )
        : prompt && (
          <div class="prompt">
            <Verbatim text={prompt} />
          </div>
        )}
      <Steps turn={turn} />
      {draft && (
        <div class="streaming">
          <Verbatim text={draft} />
        </div>
      )}
      <Outcome turn={turn} />
      <Failure turn={turn} />
      <Footer turn={turn} />
    </article>
  );
}

function Outcome({ turn: { kind, replyText } }: { turn: TranscriptTurn }): ComponentChild {
  if (!replyText) return null;
  if (kind === "check") return <Output text={replyText} />;
  const reply = <Reply text={replyText} />;
  return !TURN_KINDS[kind].briefing || replyText.length <= LONG_TEXT
    ? reply
    : (
      <details class="steps">
        <summary>Its reply</summary>
        {reply}
      </details>
    );
}

function Failure(
  { turn: { errorKind, message, stopped } }: { turn: TranscriptTurn },
): ComponentChild {
  if (!errorKind) return null;
  if (stopped) {
    return (
      <p class="notice">
        <b>Stopped</b>
      </p>
    );
  }
  const isLimit = errorKind === "upstream_throttled";
  return (
    <p class={isLimit ? "notice amber" : "notice red"}>
      <b>{isLimit ? "usage limit" : spaced(errorKind)}</b>
      {message && <Prose text={message} />}
    </p>
  );
}

function Footer({ turn }: { turn: TranscriptTurn }): ComponentChild {
  const { state, startedAt, endedAt, model, usage, kind } = turn;
  if (!startedAt) return null;
  if (state === "running") {
    return (
      <footer class="is-working">
        <Dot tone="working" />running {elapsed(startedAt)}
      </footer>
    );
  }
  const facts = [
    endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
    model,
    TURN_KINDS[kind].paid &&
    (usage.costUsd === null ? "cost n/a" : price(usage)),
  ];
  return <footer>{facts.filter(Boolean).join(" · ")}</footer>;
}
