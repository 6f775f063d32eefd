import { liveTurns } from "../../team/claim/mod.ts";
import type { Store } from "../../team/store/mod.ts";
import { costReader } from "./cost_view.ts";
import { flowsView } from "./flows_view.ts";
import { inboxView } from "./inbox_view.ts";
import { counted, type PageRequest, required } from "./request.ts";
import { teamsView } from "./teams_view.ts";
import { timelineView } from "./timeline_view.ts";
import { transcriptReader } from "./transcript_view.ts";

/** Reads one view as it is now, or gives undefined if it can't have changed. */
export type Feed = () => object | undefined | Promise<object | undefined>;

/** What `/api/events` can show. Opening a feed checks its parameters. */
export const FEEDS: ReadonlyMap<string, (visit: PageRequest) => Feed> = new Map([
  ["teams", ({ caller }: PageRequest): Feed => () => teamsView(caller)],
  ["timeline", ({ caller: { runtime: { store } }, query }) => {
    const team = required(query, "team");
    return onNews(store, () => timelineView(store, team));
  }],
  ["transcript", ({ caller, query }) => {
    const limit = counted(query, "turns", 1000) ?? 20;
    return transcriptReader(caller, required(query, "member"), limit);
  }],
  ["cost", ({ caller: { runtime: { store } }, query }) => {
    const [team, days] = [required(query, "team"), counted(query, "days", 90) ?? 1];
    return onNews(store, costReader(store, team, days));
  }],
  ["inbox", ({ caller: { runtime: { store } }, query }) => {
    return onNews(store, () => inboxView(store, query.get("inbox")));
  }],
  ["flows", ({ caller, query }) => () => flowsView(caller.runtime.store, query.get("flow"))],
]);

/** For a view of the store alone. It changes with a write, the death of a process, or the day. */
function onNews(store: Store, read: () => object): Feed {
  let seen: string | undefined;
  return () => {
    const now = `${store.revision()} ${liveTurns(store).length} ${new Date().getDate()}`;
    if (now === seen) return undefined;
    const view = read();
    seen = now;
    return view;
  };
}
