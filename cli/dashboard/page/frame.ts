import { localTime } from "../../../team/time.ts";
import type { TeamView } from "../shapes.ts";
import { board } from "./board.ts";
import { callsCard, lanesCard } from "./calls.ts";
import { costTab } from "./cost.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { flowsTab } from "./flows.ts";
import { inboxTab } from "./inbox.ts";
import { keyHints } from "./keys.ts";
import { panel } from "./panel.ts";
import { choices, dot, empty, notice, toneOf } from "./parts.ts";
import { currentTeam, linkTo, present, state } from "./state.ts";
import { summary } from "./summary.ts";

const TABS: [string, string][] = [
  ["", "Team"],
  ["inbox", "Inbox"],
  ["flows", "Flows"],
  ["cost", "Cost"],
];
const LINK_WORDS = { connecting: "Connecting", live: "Live", lost: "Offline", refused: "Offline" };
const LINK_TROUBLE: Partial<Record<string, string>> = {
  lost: "The relay isn't answering. If it has stopped, `lmctl serve start` prints a new address.",
  refused: "This address is no longer valid. Open the one that `lmctl serve start` last printed.",
};

/** The whole page. */
export function frame(): Tag[] {
  const { link, place, problems } = state;
  const top = el(
    "header.top",
    el(
      "h1.brand",
      h(
        "svg",
        { attrs: { "viewBox": "0 0 24 24", "aria-hidden": "true" } },
        h("path", { attrs: { d: "M6 7h12M10 12h5M14 17h4" } }),
      ),
      "lmctl",
    ),
    choices("tab", "Views", TABS),
    h(`span.link.is-${link}`, { attrs: { role: "status" } }, dot(link), LINK_WORDS[link]),
  );
  const trouble = Object.entries(problems).filter(([name]) => name !== "transcript");
  const main = h(
    "main",
    { key: `${place.tab} ${place.team}` },
    trouble.map(([, problem]) => notice("red", problem)),
    content(),
  );
  const offline = LINK_TROUBLE[link];
  const stood = state.views.teams ? ` This is how things stood at ${localTime(present())}.` : "";
  return [
    top,
    el("div.banner", notice("red", offline && offline + stood)),
    el(`div.split.link-${link}`, el("div.page", main), place.member && panel(place.member)),
  ];
}

export function titleOf(): string {
  const team = currentTeam();
  const busy = state.stoodAt === undefined &&
    team?.members.filter(({ state }) => state === "working").length;
  return [busy && `${busy} working`, team?.name, "lmctl"].filter(Boolean).join(" · ");
}

function content(): Child {
  const { teams } = state.views;
  const team = currentTeam();
  if (state.place.tab === "inbox") return inboxTab();
  if (state.place.tab === "flows") return flowsTab();
  if (!teams) return null;
  if (!team) {
    return el(
      "section.card",
      empty(
        "No teams yet",
        "Write a teamfile with `lmctl plan`, then start its members with `lmctl seed`. It appears here by itself.",
      ),
    );
  }
  const picker = teamPicker(teams.teams, team);
  if (state.place.tab === "cost") return [picker, costTab()];
  if (team.problem) return [picker, notice("red", team.problem)];
  return [
    picker,
    summary(team),
    board(team),
    el("div.pair", callsCard(teams), lanesCard(teams)),
    keyHints(),
  ];
}

function teamPicker(teams: readonly TeamView[], current: TeamView): Tag {
  // Each run leaves a team behind, which the Flows tab leads to.
  const isOver = ({ ofFlow, members }: TeamView): boolean =>
    ofFlow && !members.some(({ state }) => state === "working");
  const listed = teams.filter((team) => team === current || !team.problem && !isOver(team));
  // The server's order changes with each use.
  const links = listed.toSorted((a, b) => a.path.localeCompare(b.path)).map((team) => {
    const states = team.members.map(toneOf);
    const shown = (["working", "waiting", "failed"] as const).find((s) => states.includes(s));
    const twin = listed.some((other) => other !== team && other.name === team.name);
    const attrs = {
      "href": linkTo({ team: team.path, member: "" }),
      "aria-current": team === current && "true",
      "title": team.shortPath,
    };
    return h(
      "a.chip",
      { key: team.path, attrs },
      dot(team.problem ? "failed" : shown ?? "idle"),
      twin ? team.path.split("/").slice(-2).join("/") : team.name,
    );
  });
  return el(
    "div.heading",
    el("div.name", el("h2", current.name), el("span.path", current.shortPath)),
    listed.length > 1 && h("nav.chips", { attrs: { "aria-label": "Teams" } }, links),
  );
}
