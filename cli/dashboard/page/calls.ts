/** Who waits for whom: the live call trees, and the mail in lanes. */
import { count } from "../../../team/words.ts";
import type { Call, LaneView, TeamsView } from "../shapes.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { ago, elapsed, isOurs, nameOf } from "./format.ts";
import { badge, card, dot, empty, prose } from "./parts.ts";
import { linkTo, memberAt } from "./state.ts";

type Running = TeamsView["turns"][number];

const MESSAGES_SHOWN = 3;

export function callsCard({ turns, waits }: TeamsView): Tag {
  const below = (turn: Running): Running[] => turns.filter(({ parentId }) => parentId === turn.id);
  const touches = (turn: Running): boolean => isOurs(turn.member) || below(turn).some(touches);
  const tree = (turn: Running, root: boolean): Tag =>
    h(
      "li",
      { key: turn.id },
      line(turn, root ? `${turn.kind} from ${nameOf(turn.from)}` : ""),
      below(turn).length > 0 && el("ul", below(turn).map((child) => tree(child, false))),
    );
  const roots = turns.filter((turn) =>
    !turns.some(({ id }) => id === turn.parentId) && touches(turn)
  );
  const queue = waits.filter(({ member, from }) => isOurs(member) || isOurs(from)).map((wait) =>
    el(
      "li",
      el(
        "div.line",
        dot("waiting"),
        el("b", nameOf(wait.from)),
        el("span.dim", "waits for"),
        link(wait.member),
        el("time", elapsed(wait.since)),
      ),
    )
  );
  return card(
    "Who waits for whom",
    null,
    roots.length + queue.length > 0
      ? el("ul.tree", roots.map((turn) => tree(turn, true)), queue)
      : empty(
        "Nothing is running",
        "Pick a member to send it a message. Its calls to teammates show here.",
      ),
  );
}

export function lanesCard({ lanes, relay }: TeamsView): Tag {
  const ours = lanes.filter(({ from, to }) => isOurs(from) || isOurs(to));
  const help = relay.draining
    ? "A member's message to a busy teammate waits here until the relay delivers it."
    : "The queue is off. `mailbox_queue_enabled = true` in config.toml turns it on.";
  return card(
    "Lanes",
    null,
    ours.length > 0 ? el("ul.lanes", ours.map(lane)) : empty("No mail is queued", help),
  );
}

function line({ member, since }: Call, note: string): Tag {
  const mark = dot(memberAt(member)?.state ?? "working");
  return el("div.line", mark, link(member), el("span.dim", note), el("time", elapsed(since)));
}

function lane({ from, to, state, reason, messages }: LaneView): Tag {
  const next = messages.find((message) => message.state === "failed") ?? messages[0];
  const stuck = state === "stalled" || state === "failed";
  const way = stuck && `\`lmctl mail deliver ${next.message_id}\` delivers it`;
  const more = messages.length - MESSAGES_SHOWN;
  return h(
    "li",
    { key: `${from} ${to}` },
    el("div.line", link(from), el("span.dim", "→"), link(to), badge(state)),
    messages.slice(0, MESSAGES_SHOWN).map(({ message_id, preview, createdAt }) =>
      h(
        "div.line",
        { key: message_id },
        el("span.id", message_id),
        el("span.preview", preview),
        el("time", ago(createdAt)),
      )
    ),
    more > 0 && el("p.dim", `and ${count(more, "more message")}`),
    (reason || way) && el("p.dim", prose([reason, way].filter(Boolean).join("; "))),
  );
}

function link(member: string): Child {
  return h("a", { key: member, attrs: { href: linkTo({ member }) } }, nameOf(member));
}
