import type { VNode } from "preact";
import type { TeamsView, TeamView } from "../../shapes.ts";
import { CapsAndLimits } from "../cost/caps.tsx";
import { classes, money, turnsOf } from "../format.ts";
import { KeyHints } from "../keys.tsx";
import { conditionOf } from "../member/condition.tsx";
import { needsOfAllTeams, needsOfTeam } from "../needs/kinds.ts";
import { Loading } from "../parts/layout.tsx";
import { Notice } from "../parts/marks.tsx";
import { state } from "../store.ts";
import { RunLine } from "../tasks/last_run.tsx";
import { Calls, Lanes } from "./calls.tsx";
import { Members } from "./members.tsx";

export function TeamTab({ team, status }: { team: TeamView; status: TeamsView }): VNode {
  if (!state.views.needs) return <Loading />;
  const nearlyFull = team.members.filter(({ hints }) => hints.includes("refresh"));
  const names = nearlyFull.map(({ alias }) => alias).join(", ");
  return (
    <>
      <Notice text={team.problem} />
      <RunLine />
      <Summary team={team} />
      <Notice
        tone="amber"
        text={names && `${names} nearly full: a refresh starts a new context.`}
      />
      <Members team={team} />
      <CapsAndLimits />
      <div class="pair">
        <Calls status={status} />
        <Lanes status={status} />
      </div>
      <KeyHints />
    </>
  );
}

/** The four figures that say whether a team can be left alone. */
function Summary({ team }: { team: TeamView }): VNode {
  const those = (...tones: string[]): string[] =>
    team.members.filter(({ address }) => tones.includes(conditionOf(address).tone)).map((
      { alias },
    ) => alias);
  const needs = [...needsOfAllTeams(), ...needsOfTeam(team.path)].map(({ headline }) => headline);
  // A cap holds work up even when the person has dismissed the news of it.
  const isCapped = state.views.caps?.caps.some(({ spentUsd, capUsd }) => spentUsd >= capUsd);
  const calm = !state.views.caps ? "…" : isCapped ? "A cap is reached" : "All is well";
  const today = state.views.cost?.total;
  return (
    <div class="tiles">
      <Tally label="Working" tone="working" names={those("working", "terminal")} none="Nobody" />
      <Tally label="Waiting" tone="waiting" names={those("waiting", "throttled")} none="Nobody" />
      <Tally label="Needs you" tone="failed" names={needs} none={calm} />
      <Tile
        label="Spent today"
        figure={today ? money(today) : "…"}
        detail={today ? turnsOf(today) : ""}
      />
    </div>
  );
}

function Tally(
  { label, tone, names, none }: { label: string; tone: string; names: string[]; none: string },
): VNode {
  const lit = names.length > 0 ? tone : undefined;
  return (
    <Tile
      label={label}
      tone={lit}
      figure={String(names.length)}
      detail={names.join(", ") || none}
    />
  );
}

function Tile(
  { label, tone, figure, detail }: { label: string; tone?: string; figure: string; detail: string },
): VNode {
  return (
    <div class={classes("tile", tone && `lit is-${tone}`)} title={detail}>
      <span class="label">{label}</span>
      <strong>{figure}</strong>
      <span class="detail">{detail}</span>
    </div>
  );
}
