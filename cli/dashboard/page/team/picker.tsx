import type { VNode } from "preact";
import type { TeamView } from "../../shapes.ts";
import { teamLabel } from "../format.ts";
import { keep, kept } from "../kept.ts";
import { conditionOf, isAtWork } from "../member/condition.tsx";
import { needsOfTeam } from "../needs/kinds.ts";
import { Dot } from "../parts/marks.tsx";
import { linkTo, NOTHING_OPEN } from "../place.ts";
import { currentTeam, state } from "../store.ts";

/** A member's failure counts through what needs you, so that dismissing it calms the chip. */
const WORST_FIRST = ["throttled", "waiting", "working", "terminal"];

/** With more teams than this, those that are idle and need nothing are folded away. */
const FIRST_CHIPS = 8;

/** The name of the team that is shown, and a chip for each team. */
export function TeamPicker({ teams }: { teams: readonly TeamView[] }): VNode {
  const offersAll = state.place.tab === "cost";
  const isAll = offersAll && !state.place.scope;
  const current = isAll ? undefined : currentTeam();
  // The server's order changes with each use.
  const listed = teams.filter((team) => team === current || isWorthAChip(team))
    .sort((a, b) => a.path.localeCompare(b.path));
  const showsAll = kept("all chips", false);
  const shown = listed.filter((team, i) =>
    showsAll || i < FIRST_CHIPS || team === current || worstStateOf(team) !== "idle"
  );
  return (
    <div class="heading">
      <div class="name">
        {(isAll || current) && <h2>{current?.name ?? "All teams"}</h2>}
        <span class="path">{current?.shortPath}</span>
      </div>
      {(offersAll || listed.some((team) => team !== current)) && (
        <nav class="chips" aria-label="Teams">
          {offersAll && (
            <a class="chip" href={linkTo({ scope: "" })} aria-current={isAll || undefined}>
              All teams
            </a>
          )}
          {shown.map((team) => {
            const tone = worstStateOf(team);
            return (
              <a
                key={team.path}
                class="chip"
                href={linkTo({ ...NOTHING_OPEN, team: team.path, scope: offersAll ? "team" : "" })}
                aria-current={team === current || undefined}
                title={`${team.shortPath}: ${tone === "failed" ? "needs you" : tone}`}
              >
                <Dot tone={tone} />
                {teamLabel(team.path)}
              </a>
            );
          })}
          {(showsAll || shown.length < listed.length) && (
            <button
              type="button"
              class="more quiet"
              onClick={() => keep("all chips", !showsAll)}
            >
              {showsAll ? "Fewer teams" : `${listed.length - shown.length} more`}
            </button>
          )}
        </nav>
      )}
    </div>
  );
}

/** Each run leaves a team behind, which the Flows tab leads to. So does a teamfile that is gone. */
function isWorthAChip(team: TeamView): boolean {
  if (!team.ofFlow && !team.problem) return true;
  return needsOfTeam(team.path).length > 0 ||
    team.members.some(({ address }) => isAtWork(address)) ||
    state.views.teams?.turns.some(({ member }) => member.startsWith(`${team.path}:`)) === true;
}

function worstStateOf({ path, members, problem }: TeamView): string {
  if (problem || needsOfTeam(path).length > 0) return "failed";
  const tones = members.map(({ address }) => conditionOf(address).tone);
  return WORST_FIRST.find((tone) => tones.includes(tone)) ?? "idle";
}
