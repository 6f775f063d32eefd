import { LmctlError } from "../../team/error.ts";
import { capsOf, changeStamp, costChartReader, timelineOf } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { flowsView } from "./flows_view.ts";
import { inboxView } from "./inbox_view.ts";
import { needsView } from "./needs_view.ts";
import { counted, type Feed, type PageRequest, required } from "./request.ts";
import { TASK_FEEDS } from "./task_feeds.ts";
import { teamsView } from "./teams_view.ts";
import { transcriptReader } from "./transcript_view.ts";

/** What `/api/events` can show. Opening a feed checks its parameters. */
const FEEDS: ReadonlyMap<string, (page: PageRequest) => Feed> = new Map([
  ["teams", ({ caller }: PageRequest): Feed => () => teamsView(caller)],
  ["needs", ({ caller }) => () => needsView(caller)],
  ["timeline", ({ caller, query }) => {
    const team = required(query, "team");
    return whenChanged(caller, () => timelineOf(caller, team));
  }],
  ["transcript", ({ caller, query }) => {
    const limit = counted(query, "turns", 1000) ?? 20;
    return transcriptReader(caller, required(query, "member"), limit);
  }],
  ["cost", ({ caller, query }) => {
    const [team, days] = [spenderIn(query), counted(query, "days", 90) ?? 1];
    return whenChanged(caller, costChartReader(caller, team, days));
  }],
  ["caps", ({ caller, query }) => {
    const team = spenderIn(query);
    return () => ({ caps: capsOf(caller.runtime, team) });
  }],
  ...TASK_FEEDS,
  ["inbox", ({ caller, query }) => () => inboxView(caller, query.get("inbox"))],
  ["flows", ({ caller, query }) => () => flowsView(caller, query.get("flow"))],
]);

export function openFeed(name: string, page: PageRequest): Feed {
  const open = FEEDS.get(name);
  if (open) return open(page);
  const known = [...FEEDS.keys()].join(", ");
  throw new LmctlError("usage", `Cannot show "${name}": choose from ${known}`);
}

/** The team whose spending is asked for, or none for that of all. */
function spenderIn(query: URLSearchParams): string | undefined {
  return query.get("scope") === "all" ? undefined : required(query, "team");
}

/** The feed of a view that reads only the store. It changes with a write, the death of a process, or the day. */
function whenChanged(caller: Caller, read: () => object): Feed {
  let seen: string | undefined;
  return () => {
    const now = `${changeStamp(caller)} ${new Date().getDate()}`;
    if (now === seen) return undefined;
    const view = read();
    seen = now;
    return view;
  };
}
