import type { ComponentChild, VNode } from "preact";
import { command } from "../../../../team/words.ts";
import type { TranscriptView } from "../../shapes.ts";
import { classes, nameOf, teamOf } from "../format.ts";
import { AskForm } from "../needs/asks.tsx";
import { asksOf } from "../needs/kinds.ts";
import { Empty, Loading, Log } from "../parts/layout.tsx";
import { Dot, Notice } from "../parts/marks.tsx";
import { Verbatim } from "../parts/text.tsx";
import { linkTo } from "../place.ts";
import { memberAt, state, update } from "../store.ts";
import { Composer } from "./composer.tsx";
import { conditionOf, Gauge } from "./condition.tsx";
import { Turn } from "./turn.tsx";

const MOST_TURNS = 1000;
const NEARLY_FULL = "Its context is nearly full. Have it update durable-memory/, then refresh it.";

/** On such a screen the panel takes the place of the page. */
export const NARROW = matchMedia("(width < 900px)");

/** One member: its transcript, and what can be done to it. */
export function MemberPanel({ address }: { address: string }): VNode {
  const member = memberAt(address);
  const { tone, words } = conditionOf(address);
  const runsOn = [member?.provider, member?.model].filter(Boolean).join(" · ");
  return (
    <section
      class="panel"
      role={NARROW.matches ? "main" : "complementary"}
      aria-label={nameOf(address)}
    >
      <header class={`is-${tone}`}>
        <div class="line">
          <Dot tone={tone} />
          <h2>{nameOf(address)}</h2>
          <span class="doing">{state.views.teams && words}</span>
          <a class="close" href={linkTo({ member: "" })} aria-label="Close" title="Close (Esc)">
            ×
          </a>
        </div>
        {member && (
          <div class="line">
            <span class="dim">{runsOn || "another team's Lead"}</span>
            {member.worktree && (
              <a class="action" href={linkTo({ tab: "", member: "", changes: address })}>Changes</a>
            )}
            <span class="context">
              Context<Gauge member={member} />
            </span>
          </div>
        )}
      </header>
      <Notice text={member?.problem ?? state.problems.transcript} />
      <Notice tone="amber" text={state.views.transcript?.warning} />
      <Notice tone="amber" text={member?.hints.includes("refresh") && NEARLY_FULL} />
      <Transcript address={address} />
      <Asks address={address} />
      <Composer address={address} />
    </section>
  );
}

function Transcript({ address }: { address: string }): VNode {
  // What was last read would show a turn as running for ever.
  const { turns, more, queued } = !state.problems.transcript && state.views.transcript || {};
  const showEarlier = (): void => update({ turns: Math.min(MOST_TURNS, state.turns * 2) });
  const help = memberAt(address)?.state === "unseeded"
    ? `It has no session. ${command("seed", teamOf(address))} starts one.`
    : "Send it a message below.";
  return (
    <Log label="Transcript">
      {more && state.turns < MOST_TURNS && (
        <button type="button" class="earlier" onClick={showEarlier}>Show earlier turns</button>
      )}
      {!turns && !state.problems.transcript && <Loading />}
      {turns?.length === 0 && <Empty title="No turns yet" help={help} />}
      {turns?.map((turn) => <Turn key={turn.id ?? turn.startedAt} turn={turn} address={address} />)}
      {queued?.map((steering) => <Queued key={steering.id} steering={steering} />)}
    </Log>
  );
}

function Queued({ steering }: { steering: TranscriptView["queued"][number] }): VNode {
  const turn = state.views.transcript?.turns.find(({ id }) => id === steering.turnId);
  const when = turn?.state !== "running"
    ? "with its next turn"
    : steering.route === "after_turn"
    ? "as soon as its turn ends"
    : "at its next step";
  return (
    <article class="turn queued">
      <div class="prompt">
        <Verbatim text={steering.text} />
      </div>
      <footer>Queued: it gets this {when}.</footer>
    </article>
  );
}

/** What the member waits for. On a wide screen, the first tab has that beside the panel already. */
function Asks({ address }: { address: string }): ComponentChild {
  const asks = asksOf(address);
  const isBeside = !state.place.tab && !state.place.changes;
  return asks.length > 0 && (
    <div class={classes("asks", isBeside && "beside")}>
      {asks.map((ask) => <AskForm key={ask.id} ask={ask} />)}
    </div>
  );
}
