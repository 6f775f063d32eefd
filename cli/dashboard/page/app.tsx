import type { ComponentChild, VNode } from "preact";
import { localTime } from "../../../team/time.ts";
import { CostTab } from "./cost/cost_tab.tsx";
import { FlowsTab } from "./flows/flows_tab.tsx";
import { InboxTab } from "./inbox/inbox_tab.tsx";
import { MemberChanges } from "./member/changes.tsx";
import { MemberPanel } from "./member/panel.tsx";
import { NeedsYou } from "./needs/needs_you.tsx";
import { Card, Choices, Empty, Loading, type Option } from "./parts/layout.tsx";
import { Dot, Notice } from "./parts/marks.tsx";
import { linkTo, NOTHING_OPEN } from "./place.ts";
import { currentTeam, present, state, update } from "./store.ts";
import { TasksTab } from "./tasks/tasks_tab.tsx";
import { TeamPicker } from "./team/picker.tsx";
import { TeamTab } from "./team/team_tab.tsx";

const TABS: Option[] = [
  ["", "Team"],
  ["tasks", "Tasks"],
  ["inbox", "Inbox"],
  ["flows", "Flows"],
  ["cost", "Cost"],
];
const LINKS = {
  connecting: ["Connecting"],
  live: ["Live"],
  stale: ["Stale", "The relay has gone quiet. It may be suspended."],
  lost: ["Offline", "The relay isn't answering. This page goes on once `lmctl serve start` runs."],
  refused: ["Offline", "This address is no longer valid. `lmctl serve open` prints a new one."],
};

/** The whole page. */
export function App(): VNode {
  const { link, place: { tab, changes, member }, problems } = state;
  const [word, trouble] = LINKS[link];
  const stood = state.views.teams ? ` This is how things stood at ${localTime(present())}.` : "";
  return (
    <>
      <header class="top">
        <h1 class="brand">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d="M6 7h12M10 12h5M14 17h4" />
          </svg>
          <span>lmctl</span>
        </h1>
        <Choices part="tab" label="Views" options={TABS} also={NOTHING_OPEN} />
        <NeedsCount />
        <span class={`link is-${link}`} role="status">
          <Dot tone={link} />
          <span>{word}</span>
        </span>
      </header>
      <div class="banner">
        <Notice tone={link === "stale" ? "amber" : "red"} text={trouble && trouble + stood} />
      </div>
      <div class={`split link-${link}`}>
        <div class="page">
          <main tabindex={-1}>
            {Object.entries(problems).filter(([feed]) => feed !== "transcript" && feed !== "task")
              .map(([feed, problem]) => <Notice key={feed} text={problem} />)}
            {!tab && !changes && <NeedsYou />}
            <Content />
          </main>
        </div>
        {member && <MemberPanel key={member} address={member} />}
      </div>
    </>
  );
}

export function titleOfPage(): string {
  const team = currentTeam();
  const needs = state.views.needs?.needs.length;
  // Without news, the count of those at work would go stale.
  const busy = state.stoodAt === undefined &&
    team?.members.filter(({ state }) => state === "working").length;
  return [needs && `(${needs}) Needs you`, busy && `${busy} working`, team?.name, "lmctl"]
    .filter(Boolean).join(" · ");
}

function NeedsCount(): ComponentChild {
  const count = state.views.needs?.needs.length;
  if (!count) return null;
  return (
    <a
      class="needs-count"
      href={linkTo({ ...NOTHING_OPEN, tab: "" })}
      aria-label={`Needs you: ${count}`}
      onClick={() => update({ sought: "needs" })}
    >
      <span>Needs you</span> {count}
    </a>
  );
}

function Content(): ComponentChild {
  const { place: { tab, changes }, views: { teams } } = state;
  if (tab === "inbox") return <InboxTab />;
  if (tab === "flows") return <FlowsTab />;
  if (!teams) return <Loading />;
  if (!state.place.team) {
    const help =
      "Write a teamfile with `lmctl plan`, then give it work with `lmctl task add TEXT`. " +
      "It appears here by itself.";
    return (
      <Card>
        <Empty title="No teams yet" help={help} />
      </Card>
    );
  }
  const team = currentTeam();
  const isOfAllTeams = tab === "cost" && !state.place.scope;
  const help = `No team at ${state.place.team} was used in the last 30 days.`;
  return (
    <>
      <TeamPicker teams={teams.teams} />
      {!team && !isOfAllTeams && (
        <Card>
          <Empty title="Team not found" help={help} />
        </Card>
      )}
      {(team || isOfAllTeams) && tab === "cost" && <CostTab />}
      {team && tab === "tasks" && <TasksTab key={team.path} team={team.path} />}
      {team && !tab &&
        (changes ? <MemberChanges address={changes} /> : <TeamTab team={team} status={teams} />)}
    </>
  );
}
