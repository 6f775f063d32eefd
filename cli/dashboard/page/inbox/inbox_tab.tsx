import type { ComponentChild, VNode } from "preact";
import { localTime } from "../../../../team/time.ts";
import { count } from "../../../../team/words.ts";
import type { InboxView } from "../../shapes.ts";
import { Card, Empty, Loading, Log, Shelf } from "../parts/layout.tsx";
import { LongText, Verbatim } from "../parts/text.tsx";
import { state } from "../store.ts";

type Inbox = InboxView["inboxes"][number];
type Message = InboxView["messages"][number];

const NONE_YET =
  "An inbox is a lasting thread that wakes nobody. `lmctl team create NAME -m A,B` starts one.";

export function InboxTab(): ComponentChild {
  if (!state.views.inbox) return <Loading />;
  const { inboxes, shown, messages } = state.views.inbox;
  if (inboxes.length === 0 && !state.place.inbox) {
    return (
      <Card>
        <Empty title="No inboxes yet" help={NONE_YET} />
      </Card>
    );
  }
  // The server's order changes with each message.
  const items = inboxes.toSorted((a, b) => titleOf(a).localeCompare(titleOf(b))).map((inbox) => ({
    id: inbox.id,
    place: { inbox: inbox.id },
    current: inbox.id === (state.place.inbox ?? shown),
    title: (
      <>
        <b>{inbox.name}</b>
        {inbox.unread > 0 && <span class="badge is-waiting">{inbox.unread} unread</span>}
      </>
    ),
    detail: [
      inbox.shortPath,
      count(inbox.messageCount, "message"),
      count(inbox.members.length, "member"),
    ]
      .filter((fact) => fact && fact !== inbox.name).join(" · "),
  }));
  const isLoading = items.some(({ id, current }) => current && id !== shown);
  const inbox = inboxes.find(({ id }) => id === shown);
  return (
    <Shelf label="Inboxes" items={items}>
      {isLoading
        ? <Loading />
        : inbox
        ? <Thread key={inbox.id} inbox={inbox} messages={messages} />
        : (
          <Card>
            <Empty title="Inbox not found" help="It may have been deleted." />
          </Card>
        )}
    </Shelf>
  );
}

/** Two teamfiles may have one name, so theirs are known by their paths. */
function titleOf({ name, shortPath }: Inbox): string {
  return shortPath ?? name;
}

function Thread({ inbox, messages }: { inbox: Inbox; messages: Message[] }): VNode {
  const earlier = inbox.messageCount - messages.length;
  return (
    <Card title={titleOf(inbox)} aside={<span class="aside">{inbox.members.join(", ")}</span>}>
      <Log label="Thread">
        {earlier > 0 && (
          <Empty
            title={count(earlier, "earlier message")}
            help={`\`lmctl team show ${inbox.id}\` prints them all.`}
          />
        )}
        {messages.length === 0 && (
          <Empty
            title="No messages yet"
            help={`\`lmctl team send TEXT -t ${inbox.id} --to all\` writes the first.`}
          />
        )}
        {messages.map((message) => <Letter key={message.id} inbox={inbox.id} message={message} />)}
      </Log>
    </Card>
  );
}

function Letter({ inbox, message }: { inbox: string; message: Message }): VNode {
  const { id, from, to, content, cut, timestamp, from_op, read_by, unread_by } = message;
  const readers = Object.keys(read_by);
  const at = Date.parse(timestamp);
  const receipts = [
    readers.length > 0 && `read by ${readers.join(", ")}`,
    unread_by.length > 0 && `not yet read by ${unread_by.join(", ")}`,
  ];
  return (
    <article class="turn">
      <div class="line">
        <b>{from}</b>
        <span class="dim">→ {to.includes("*") ? "everyone" : to.join(", ")}</span>
        {from_op && <span class="kind">{from_op}</span>}
        <time>{Number.isNaN(at) ? timestamp : localTime(at)}</time>
      </div>
      <LongText Shown={Verbatim} text={content} source={cut ? { inbox, message: id } : undefined} />
      <footer>{receipts.filter(Boolean).join(" · ")}</footer>
    </article>
  );
}
