/** The timeline's ticks, bars and arrows. */
import { type ComponentChild, Fragment, type VNode } from "preact";
import { formatDuration, localTime } from "../../../../team/time.ts";
import { memberOfSession, nameOf } from "../format.ts";
import { go } from "../place.ts";
import { FIRST_TURNS, update } from "../store.ts";
import { type Scale, shareOf, ticksOf, type Timed } from "./scale.ts";

export interface Chart {
  scale: Scale;
  turns: Timed[];
  /** The turns that each turn set off, by its id. */
  callsOf: Map<number | null, Timed[]>;
  /** The address in each row. */
  rows: string[];
}

export function Ticks({ scale, labelled }: { scale: Scale; labelled?: boolean }): ComponentChild {
  // A label at the very start would run into the heading beside it.
  const isClear = (share: number): boolean => share < 0.985 && (!labelled || share > 0.06);
  return ticksOf(scale).filter(({ at }) => isClear(shareOf(scale, at))).map(({ at, label }) => (
    <span key={at} class="tick" style={{ "--x": shareOf(scale, at) }}>{labelled && label}</span>
  ));
}

/** One member's turns, with those of the tasks and reviews on its line. */
export function Track({ address, chart }: { address: string; chart: Chart }): VNode {
  const turns = chart.turns.filter(({ member }) => memberOfSession(member ?? "") === address);
  return (
    <div class="track">
      {turns.map((turn, i) => (
        <Fragment key={turn.id}>
          <Arrow turn={turn} chart={chart} />
          <Bar turn={turn} chart={chart} depth={turns.length - i} />
        </Fragment>
      ))}
    </div>
  );
}

/** `depth` is how far back in the member's transcript the turn lies. */
function Bar(
  { turn, chart: { scale, callsOf }, depth }: { turn: Timed; chart: Chart; depth: number },
): VNode {
  const shown = { from: Math.max(turn.start, scale.from), to: turn.end + 1 };
  const outcome = turn.stopped ? "stopped" : turn.errorKind;
  const facts = [turn.kind, localTime(turn.start), formatDuration(turn.end - turn.start), outcome];
  const heading = `${nameOf(turn.from)} → ${nameOf(turn.member)}`;
  const tone = outcome === "upstream_throttled"
    ? "throttled"
    : turn.stopped
    ? "stopped"
    : turn.state;
  const open = (): void => {
    update({ sought: `turn-${turn.id}`, turns: Math.max(FIRST_TURNS, depth + 5) });
    go({ member: turn.member ?? "" });
  };
  // The keyboard reaches the same turns through the transcript, without hundreds of tab stops.
  return (
    <button
      type="button"
      class={`bar ${tone}`}
      style={stretchOf(turn, scale)}
      title={`${heading} (${facts.filter(Boolean).join(", ")})\n${turn.preview}`}
      aria-label={heading}
      tabindex={-1}
      onClick={open}
    >
      {callsOf.get(turn.id)?.filter(({ awaited }) => awaited)
        .map((call) => <i key={call.id} class="held" style={stretchOf(call, shown)} />)}
    </button>
  );
}

/** It leads from the sender's row to the start of a turn. */
function Arrow({ turn, chart: { scale, rows } }: { turn: Timed; chart: Chart }): ComponentChild {
  const from = rows.indexOf(memberOfSession(turn.from ?? ""));
  const distance = rows.indexOf(memberOfSession(turn.member ?? "")) - from;
  if (from < 0 || distance === 0 || turn.start < scale.from) return null;
  return (
    <i
      class={`arrow ${distance > 0 ? "down" : "up"} ${turn.state} by-${turn.kind}`}
      style={{ "--x": shareOf(scale, turn.start), "--rows": Math.abs(distance) }}
    />
  );
}

function stretchOf({ start, end }: Timed, scale: Scale): Record<string, number> {
  const x = shareOf(scale, start);
  return { "--x": x, "--w": shareOf(scale, end) - x };
}
