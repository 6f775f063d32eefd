import { localTime } from "../../../team/time.ts";
import { count } from "../../../team/words.ts";
import type { InboxView } from "../shapes.ts";
import { type Child, el, h, type Tag } from "./dom.ts";
import { card, empty, log, verbatim } from "./parts.ts";
import { shelf } from "./shelf.ts";
import { state } from "./state.ts";

export function inboxTab(): Child {
  if (!state.views.inbox) return null;
  const { inboxes, shown, messages } = state.views.inbox;
  const inbox = inboxes.find(({ id }) => id === shown);
  if (!inbox) {
    const help =
      "An inbox is a lasting thread that wakes nobody. Start one with `lmctl team create`, or write to a teamfile's with `lmctl team send`.";
    return el("section.card", empty("No inboxes yet", help));
  }
  const items = inboxes.map(({ id, name, members, messageCount }) => ({
    place: { inbox: id },
    current: id === shown,
    title: el("b", name),
    detail: `${count(messageCount, "message")} · ${count(members.length, "member")}`,
  }));
  const earlier = inbox.messageCount - messages.length;
  const thread = log(
    inbox.id,
    "Thread",
    earlier > 0 &&
      empty(count(earlier, "earlier message"), `\`lmctl team show ${inbox.id}\` prints them all.`),
    messages.length === 0 &&
      empty(
        "No messages yet",
        `\`lmctl team send TEXT -t ${inbox.id} --to all\` writes the first.`,
      ),
    messages.map((message) => letter(message, inbox.members)),
  );
  return shelf(
    "Inboxes",
    items,
    card(inbox.name, el("span.aside", inbox.members.join(", ")), thread),
  );
}

function letter(message: InboxView["messages"][number], members: readonly string[]): Tag {
  const { id, from, to, content, timestamp, from_op, read_by } = message;
  const all = to.includes("*");
  const read = Object.keys(read_by);
  const unread = (all ? members.filter((name) => name !== from) : to).filter((name) =>
    !read.includes(name)
  );
  const at = Date.parse(timestamp);
  const receipts = [
    read.length > 0 && `read by ${read.join(", ")}`,
    unread.length > 0 && `not yet read by ${unread.join(", ")}`,
  ];
  return h(
    "article.turn",
    { key: id },
    el(
      "div.line",
      el("b", from),
      el("span.dim", `→ ${all ? "everyone" : to.join(", ")}`),
      from_op && el("span.kind", from_op),
      el("time", Number.isNaN(at) ? timestamp : localTime(at)),
    ),
    verbatim(content),
    el("footer", receipts.filter(Boolean).join(" · ")),
  );
}
