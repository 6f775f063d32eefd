import type { VNode } from "preact";
import { nameOf } from "../format.ts";
import { Empty, Log } from "../parts/layout.tsx";
import { Dot, Notice } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { memberAt, state, update } from "../store.ts";
import { Composer } from "./composer.tsx";
import { conditionOf, Gauge } from "./condition.tsx";
import { Turn } from "./turn.tsx";

const MOST_TURNS = 1000;
const NEARLY_FULL = "Its context is nearly full. Have it update durable-memory/, then refresh it.";

/** One member: its transcript, and what can be done to it. */
export function MemberPanel({ address }: { address: string }): VNode {
  const member = memberAt(address);
  const { tone, words } = conditionOf(address);
  const runsOn = [member?.provider, member?.model].filter(Boolean).join(" · ");
  return (
    <aside class="panel" aria-label={nameOf(address)}>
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
      <Composer address={address} />
    </aside>
  );
}

function Transcript({ address }: { address: string }): VNode {
  const { turns, more } = state.views.transcript ?? {};
  const showEarlier = (): void => update({ turns: Math.min(MOST_TURNS, state.turns * 2) });
  const help = memberAt(address)?.state === "unseeded"
    ? "It has no session. `lmctl seed` starts one."
    : "Send it a message below.";
  return (
    <Log label="Transcript">
      {more && state.turns < MOST_TURNS && (
        <button type="button" class="earlier" onClick={showEarlier}>Show earlier turns</button>
      )}
      {turns?.length === 0 && <Empty title="No turns yet" help={help} />}
      {turns?.map((turn) => <Turn key={turn.id ?? turn.startedAt} turn={turn} address={address} />)}
    </Log>
  );
}
