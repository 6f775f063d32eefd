import type { ComponentChild, VNode } from "preact";
import { localTime } from "../../../../team/time.ts";
import { dollars } from "../../../../team/words.ts";
import type { CapView, TeamsView } from "../../shapes.ts";
import { classes, spaced, teamLabel } from "../format.ts";
import { Card } from "../parts/layout.tsx";
import { Meter } from "../parts/marks.tsx";
import { state } from "../store.ts";

type Status = Pick<TeamsView, "limits" | "windows">;

/** What may hold work up: the user's caps, and the vendors' limits. Either shows only if there is one. */
export function CapsAndLimits(): ComponentChild {
  const caps = state.views.caps?.caps ?? [];
  const { limits = [], windows = [] } = state.views.teams ?? {};
  const hasLimits = limits.length + windows.length > 0;
  return (caps.length > 0 || hasLimits) && (
    <div class="pair">
      {caps.length > 0 && (
        <Card title="Caps">
          <ul class="caps">{caps.map((cap, i) => <Cap key={i} cap={cap} />)}</ul>
        </Card>
      )}
      {hasLimits && <Limits limits={limits} windows={windows} />}
    </div>
  );
}

function Cap({ cap: { what, team, member, capUsd, spentUsd } }: { cap: CapView }): VNode {
  const showsAllTeams = state.place.tab === "cost" && !state.place.scope;
  const whose = team && showsAllTeams ? `${teamLabel(team)}:${member}` : member ?? "All teams";
  const name = what === "--budget" ? "A running call's --budget" : `${whose}, today`;
  return (
    <li class={classes(spentUsd >= capUsd && "reached")}>
      <span>{name}</span>
      <span>{dollars(spentUsd)} of {dollars(capUsd)}</span>
      <Meter share={capUsd > 0 ? spentUsd / capUsd : 1} />
    </li>
  );
}

function Limits({ limits, windows }: Status): VNode {
  const when = (at: string): string => localTime(Date.parse(at));
  return (
    <Card title="Usage limits">
      <ul class="caps">
        {limits.map((limit) => (
          <li key={accountName(limit)} title={limit.message}>
            <b>{accountName(limit)}</b>
            <span class="doing amber">
              {limit.resetAt
                ? `limited until ${when(limit.resetAt)}`
                : "limited, with no reset time"}
            </span>
          </li>
        ))}
        {windows.map((window) => (
          <li key={`${accountName(window)} ${window.name}`}>
            <span>{accountName(window)}, {spaced(window.name)}</span>
            <span>
              {Math.round(window.usedShare * 100)}% used{window.resetAt &&
                `, resets ${when(window.resetAt)}`}
            </span>
            <Meter share={window.usedShare} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** Names an account as `fallback=` does: `provider/model@account`. */
function accountName(
  { provider, model, account }: { provider: string; model?: string | null; account: string | null },
): string {
  return `${provider}${model ? `/${model}` : ""}${account ? `@${account}` : ""}`;
}
