import { asError } from "../../team/error.ts";
import { isValidToken, watchChanges } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { sleep } from "../../team/time.ts";
import { openFeed } from "./feeds.ts";
import { tokenOf } from "./guard.ts";
import { type Feed, type PageRequest, required } from "./request.ts";

interface Pace {
  readAt: number;
  tookMs: number;
  dueAt: number;
}

interface OpenFeed extends Pace {
  name: string;
  read: Feed;
  /** The last view, as JSON. */
  sent: string;
}

/** A feed rests for this many times as long as it took to read, so a page can't slow the relay. */
const REST_FACTOR = 10;
const LONGEST_REST_MS = 10_000;
/** A page that misses a few beats says that it is stale. A beat also finds a page that has gone. */
const HEARTBEAT_MS = 1500;

const AT_ONCE: Pace = { readAt: 0, tookMs: 0, dueAt: 0 };

/** The pace of the feeds that cover all teams. It outlasts a connection, since each click ends one. */
const paces = new Map<string, Pace>([
  ["needs", AT_ONCE],
  ["teams", AT_ONCE],
]);

let restsEndedAt = 0;

/** Has the next look read everything, since the person waits to see what they have just done. */
export function endRests(): void {
  restsEndedAt = performance.now();
}

/**
 * Server-sent events: each feed in `show` at once, and again whenever it differs. Those in `has`,
 * which the page is showing already, wait for their turn.
 */
export function streamEvents(page: PageRequest): Response {
  const has = page.query.get("has")?.split(",") ?? [];
  const feeds = required(page.query, "show").split(",").map((name): OpenFeed => {
    const pace = has.includes(name) && paces.get(name) || AT_ONCE;
    return { name, read: openFeed(name, page), sent: "", ...pace };
  });
  const gone = new AbortController();
  const signal = AbortSignal.any([page.caller.signal, gone.signal]);
  const events = changesOf(feeds, { ...page.caller, signal }, tokenOf(page.request));
  const body = new ReadableStream<Uint8Array>({
    async pull(stream): Promise<void> {
      const next = await events.next().catch(() => undefined);
      if (gone.signal.aborted) return;
      if (next?.value) stream.enqueue(new TextEncoder().encode(next.value));
      else stream.close();
    },
    cancel: () => gone.abort(),
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

async function* changesOf(
  feeds: OpenFeed[],
  caller: Caller,
  token: string,
): AsyncGenerator<string, undefined> {
  let beatAt = Date.now() + HEARTBEAT_MS;
  for await (const _ of watchChanges(caller)) {
    // Revoking an address cuts off the pages that are open, too.
    if (!await isValidToken(caller, token)) return;
    const due = feeds.filter(({ dueAt, readAt }) =>
      dueAt <= performance.now() || readAt < restsEndedAt
    );
    for (const feed of due) {
      // A read holds the whole relay up, so what is ready goes out first, and requests come in.
      if (paces.has(feed.name)) await sleep(0, caller.signal);
      caller.signal.throwIfAborted();
      const began = performance.now();
      const json = await jsonOf(feed.read);
      // A feed with no news has read nothing, so its time says nothing about its pace.
      if (json === undefined) continue;
      const now = performance.now();
      // One slow read, such as the first, says little about the next.
      feed.dueAt = now +
        Math.min(Math.min(now - began, feed.tookMs) * REST_FACTOR, LONGEST_REST_MS);
      [feed.readAt, feed.tookMs] = [began, now - began];
      const { name, readAt, tookMs, dueAt } = feed;
      if (paces.has(name)) paces.set(name, { readAt, tookMs, dueAt });
      if (json === feed.sent) continue;
      feed.sent = json;
      yield `event: ${feed.name}\ndata: ${json}\n\n`;
    }
    if (Date.now() < beatAt) continue;
    beatAt = Date.now() + HEARTBEAT_MS;
    yield "event: beat\ndata: {}\n\n";
  }
}

/** One feed's failure is its own: a teamfile may be half-edited, and whole again in a moment. */
async function jsonOf(read: Feed): Promise<string | undefined> {
  try {
    return JSON.stringify(await read());
  } catch (thrown) {
    return JSON.stringify({ error: asError(thrown).explanation });
  }
}
