/** The members and the timeline, as one table: a row for each member, and a bar for each turn. */
import type { ComponentChild, VNode } from "preact";
import { localTime } from "../../../../team/time.ts";
import { command, count } from "../../../../team/words.ts";
import type { TeamView } from "../../shapes.ts";
import { classes, isOurs, memberOfSession, nameOf } from "../format.ts";
import { conditionOf, Gauge } from "../member/condition.tsx";
import { Card, Choices, Empty, type Option } from "../parts/layout.tsx";
import { Dot } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";
import { hasTurn, memberAt, present, state } from "../store.ts";
import { scaleOf, timed } from "./scale.ts";
import { type Chart, Ticks, Track } from "./timeline.tsx";

const SPANS: Option[] = [
  ["", "Latest"],
  ["900000", "15m"],
  ["3600000", "1h"],
  ["21600000", "6h"],
  ["86400000", "24h"],
];
const LEGEND = {
  running: "running",
  ok: "done",
  error: "failed",
  held: "waiting",
  call: "delegation",
};
/** A shorter start that two names share is not worth leaving out. */
const LONG_START = 8;
const DENSE_FROM = 11;
/** With this many calls, their arrows would hide the bars. */
const CROWDED_FROM = 60;

export function Members({ team }: { team: TeamView }): ComponentChild {
  const now = present();
  const all = (state.views.timeline?.turns ?? []).map((span) => timed(span, now));
  const scale = scaleOf(all, now, Number(state.place.span));
  const turns = all.filter(({ end }) => end >= scale.from);
  const rows = [
    ...new Set([
      ...team.members.map(({ address }) => address),
      ...turns.flatMap(({ member }) => member ? memberOfSession(member) : []),
      ...state.views.teams?.turns.map(({ member }) => memberOfSession(member)).filter(isOurs) ?? [],
    ]),
  ];
  if (rows.length === 0 && team.problem) return null;
  if (team.members.length === 0 && !team.problem && !rows.some(hasTurn)) {
    return (
      <Card title="Members">
        <Empty
          title="This team has no members"
          help={`Add one with ${command("hire", team.path, "ALIAS", "--provider", "PROVIDER")}.`}
        />
      </Card>
    );
  }
  const chart = { scale, turns, rows, callsOf: Map.groupBy(turns, ({ parentId }) => parentId) };
  const isCut = state.views.timeline?.more && turns.length === all.length;
  const isCrowded = turns.filter(({ from }) => from).length >= CROWDED_FROM;
  return (
    <Card title="Members" aside={<Choices part="span" label="Time shown" options={SPANS} />}>
      <div
        class={classes("board", rows.length >= DENSE_FROM && "dense")}
        style={{ "--letters": Math.max(...rows.map((address) => nameOf(address).length)) }}
      >
        <div class="axis">
          <span>Member</span>
          <span>Context</span>
          <div class="track">
            <Ticks scale={scale} labelled />
          </div>
        </div>
        <div class={classes("rows", isCrowded && "crowded")}>
          <div class="grid">
            <Ticks scale={scale} />
          </div>
          {rows.map((address) => <Row key={address} address={address} chart={chart} />)}
        </div>
      </div>
      <footer class="legend">
        {Object.entries(LEGEND).map(([kind, text]) => (
          <span key={kind}>
            <i class={`key ${kind}`} />
            {text}
          </span>
        ))}
        <span class="extent">
          {isCut && "the latest "}
          {count(turns.length, "turn")}
          {turns.length > 0 && ` since ${localTime(Math.min(...turns.map(({ start }) => start)))}`}
        </span>
      </footer>
    </Card>
  );
}

function Row({ address, chart }: { address: string; chart: Chart }): VNode {
  const member = memberAt(address);
  const { tone, words } = conditionOf(address);
  const isSelected = state.place.member === address;
  return (
    <div class={classes("row", `is-${tone}`, isSelected && "selected")}>
      <a
        class="who"
        href={member || hasTurn(address) ? linkTo({ member: address }) : undefined}
        aria-current={isSelected || undefined}
        title={`${nameOf(address)}: ${member?.problem ?? words}`}
      >
        <Dot tone={tone} />
        <Name name={nameOf(address)} among={chart.rows.map(nameOf)} />
        <span class="doing">{words}</span>
      </a>
      {member ? <Gauge member={member} /> : <span class="gauge" />}
      <Track address={address} chart={chart} />
    </div>
  );
}

/** A name with too little room loses what it shares with another, and keeps where they differ. */
function Name({ name, among }: { name: string; among: string[] }): VNode {
  const alike = among.filter((other) =>
    other !== name && other.startsWith(name.slice(0, LONG_START))
  );
  if (name.length <= LONG_START || alike.length === 0) return <b>{name}</b>;
  const shared = (other: string): number =>
    [...name, ""].findIndex((letter, i) => letter !== [...other][i]);
  const start = Math.max(...alike.map(shared));
  return (
    <b class="alike">
      <span>{[...name].slice(0, start).join("")}</span>
      <span>{[...name].slice(start).join("")}</span>
    </b>
  );
}
