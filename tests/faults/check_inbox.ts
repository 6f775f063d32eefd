/** What must hold of a team's inbox. The check yields its faults. */
import { NO_ROOM } from "./disk.ts";
import { READERS, type World } from "./world.ts";

/** Each message that was sent is in the thread once, and reaches each of its readers. */
export async function* inboxDelivers(world: World) {
  const { messages: thread } = await world.json(["team", "show", "a.lmctl"]);
  for (const { tag } of world.reports("send").filter(({ json }) => json.status === "ok")) {
    const times = thread.filter(({ content }) => content === tag).length;
    if (times !== 1) yield `${tag} was sent, but is in the thread ${times} times`;
  }
  for (const reader of READERS) {
    const last = await world.json(["team", "receive", "-t", "a.lmctl", "--as", reader]);
    const receipts = world.reports("receive").filter(({ args }) => args.includes(reader));
    for (const { id, to, content } of thread.filter(({ from }) => from === "_cli")) {
      const got = [...receipts, { json: last, killed: false, text: "" }]
        .filter(({ json }) => json.messages?.some((message) => message.id === id));
      const meant = to.includes(reader) || to.includes("*");
      if (meant !== got.length > 0) yield `${content} is for ${to}; ${reader} got ${got.length}`;
      // It rightly comes again if a receive that had printed it was killed, or said that it failed.
      const marked = got.filter(({ killed, text }) => !killed && !NO_ROOM.test(text));
      if (marked.length > 1) yield `${reader} got ${content} twice`;
    }
  }
}
