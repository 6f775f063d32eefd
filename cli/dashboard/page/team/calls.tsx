/** Who waits for whom: the live call trees, and the mail in lanes. */
import type { VNode } from "preact";
import { count } from "../../../../team/words.ts";
import type { LaneView, TeamsView } from "../../shapes.ts";
import { ago, elapsed, isOurs, nameOf } from "../format.ts";
import { conditionOf } from "../member/condition.tsx";
import { Card, Empty } from "../parts/layout.tsx";
import { Badge, Dot, Prose } from "../parts/marks.tsx";
import { linkTo } from "../place.ts";

type Running = TeamsView["turns"][number];

const MESSAGES_SHOWN = 3;

export function Calls({ status: { turns, waits } }: { status: TeamsView }): VNode {
  const touchesTeam = (turn: Running): boolean =>
    isOurs(turn.member) || callsOf(turn, turns).some(touchesTeam);
  const roots = turns.filter((turn) =>
    !turns.some(({ id }) => id === turn.parentId) && touchesTeam(turn)
  );
  const queue = waits.filter(({ member, from }) => isOurs(member) || isOurs(from));
  const help = "Pick a member to send it a message. Its calls to teammates show here.";
  return (
    <Card title="Who waits for whom">
      {roots.length + queue.length === 0
        ? <Empty title="Nothing is running" help={help} />
        : (
          <ul class="tree">
            {roots.map((turn) => <CallTree key={turn.id} turn={turn} turns={turns} isRoot />)}
            {queue.map(({ member, from, since }) => (
              <li key={`${member} ${since}`} class="line">
                <Dot tone="waiting" />
                <b>{nameOf(from)}</b>
                <span class="dim">waits for</span>
                <MemberLink address={member} />
                <time>{elapsed(since)}</time>
              </li>
            ))}
          </ul>
        )}
    </Card>
  );
}

export function Lanes({ status: { lanes, deliverCommands, relay } }: { status: TeamsView }): VNode {
  const ours = lanes.filter(({ from, to }) => isOurs(from) || isOurs(to));
  const help = relay.draining
    ? "A member's message to a busy teammate waits here until the relay delivers it."
    : "The queue is off. `mailbox_queue_enabled = true` in config.toml turns it on.";
  return (
    <Card title="Lanes">
      {ours.length === 0 ? <Empty title="No mail is queued" help={help} /> : (
        <ul class="lanes">
          {ours.map((lane) => (
            <Lane
              key={`${lane.from} ${lane.to}`}
              lane={lane}
              command={deliverCommands[lanes.indexOf(lane)]}
            />
          ))}
        </ul>
      )}
    </Card>
  );
}

function callsOf(turn: Running, turns: Running[]): Running[] {
  return turns.filter(({ parentId }) => parentId === turn.id);
}

function CallTree(
  { turn, turns, isRoot }: { turn: Running; turns: Running[]; isRoot?: boolean },
): VNode {
  const calls = callsOf(turn, turns);
  return (
    <li>
      <div class="line">
        <Dot tone={conditionOf(turn.member).tone} />
        <MemberLink address={turn.member} />
        {isRoot && <span class="dim">{turn.kind} from {nameOf(turn.from)}</span>}
        <time>{elapsed(turn.since)}</time>
      </div>
      {calls.length > 0 && (
        <ul>{calls.map((call) => <CallTree key={call.id} turn={call} turns={turns} />)}</ul>
      )}
    </li>
  );
}

function Lane(
  { lane: { from, to, state, reason, messages }, command }: {
    lane: LaneView;
    command: string | null;
  },
): VNode {
  const way = command && `\`${command}\` delivers it`;
  const more = messages.length - MESSAGES_SHOWN;
  return (
    <li>
      <div class="line">
        <MemberLink address={from} />
        <span class="dim">→</span>
        <MemberLink address={to} />
        <Badge state={state} />
      </div>
      {messages.slice(0, MESSAGES_SHOWN).map(({ message_id, preview, createdAt }) => (
        <div key={message_id} class="line">
          <span class="id">{message_id}</span>
          <span class="preview">{preview}</span>
          <time>{ago(createdAt)}</time>
        </div>
      ))}
      {more > 0 && <p class="dim">and {count(more, "more message")}</p>}
      {(reason || way) && (
        <p class="dim">
          <Prose text={[reason, way].filter(Boolean).join("; ")} />
        </p>
      )}
    </li>
  );
}

function MemberLink({ address }: { address: string }): VNode {
  return <a href={linkTo({ member: address })}>{nameOf(address)}</a>;
}
