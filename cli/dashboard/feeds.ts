import { changeStamp, costChartReader, timelineOf } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { flowsView } from "./flows_view.ts";
import { inboxView } from "./inbox_view.ts";
import { counted, type Feed, type PageRequest, required } from "./request.ts";
import { teamsView } from "./teams_view.ts";
import { transcriptReader } from "./transcript_view.ts";

/** What `/api/events` can show. Opening a feed checks its parameters. */
export const FEEDS: ReadonlyMap<string, (page: PageRequest) => Feed> = new Map([
  ["teams", ({ caller }: PageRequest): Feed => () => teamsView(caller)],
  ["timeline", ({ caller, query }) => {
    const team = required(query, "team");
    return whenChanged(caller, () => timelineOf(caller, team));
  }],
  ["transcript", ({ caller, query }) => {
    const limit = counted(query, "turns", 1000) ?? 20;
    return transcriptReader(caller, required(query, "member"), limit);
  }],
  ["cost", ({ caller, query }) => {
    const [team, days] = [required(query, "team"), counted(query, "days", 90) ?? 1];
    return whenChanged(caller, costChartReader(caller, team, days));
  }],
  ["inbox", ({ caller, query }) => {
    return whenChanged(caller, () => inboxView(caller, query.get("inbox")));
  }],
  ["flows", ({ caller, query }) => () => flowsView(caller, query.get("flow"))],
]);

/** For a view of the store alone. It changes with a write, the death of a process, or the day. */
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
