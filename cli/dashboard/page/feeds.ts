/** Keeps `state.views` current, and `state.link` true. */
import type { Views } from "../shapes.ts";
import { addressOf, asRequestError, type Query, request } from "./api.ts";
import { state, update } from "./store.ts";
import { boardQuery } from "./tasks/board.tsx";

/** The parameters of each feed that is wanted, by its name. */
type Wanted = Partial<Record<keyof Views, Query>>;

/** The relay sends a beat every two seconds at the most. */
const STALE_AFTER_MS = 5000;
const HIDDEN_POLL_MS = 10_000;
const OF_ALL_TEAMS = ["needs", "teams"];

let source: EventSource | undefined;
let sourceFeeds = "";
let wantedBefore: Wanted = {};
let lastSignAt = Date.now();
let asking = false;

/** Listens to the feeds that the present place shows. */
export function followFeeds(): void {
  const wanted = wantedFeeds();
  const names = Object.keys(wanted);
  const query: Query = Object.assign({ show: names.join() }, ...Object.values(wanted));
  // A click keeps what covers all teams, and doesn't wait for the relay to read that again.
  const has = source
    ? names.filter((name) => OF_ALL_TEAMS.includes(name) && name in state.views)
    : [];
  const isOff = document.hidden || state.link === "lost" || state.link === "refused";
  if (source && (isOff || sourceFeeds !== JSON.stringify(query))) disconnect();
  sourceFeeds = JSON.stringify(query);
  dropUnwantedViews(wanted);
  if (!isOff) source ??= listen(addressOf("events", { ...query, has: has.join() }), names);
  else if (state.stoodAt === undefined) update({ stoodAt: Date.now() });
}

/** Called each second: it notices a relay that has gone quiet, and one that has come back. */
export function checkLink(): void {
  const quietMs = Date.now() - lastSignAt;
  if (state.link === "refused") return;
  if (state.link === "lost" || document.hidden && quietMs > HIDDEN_POLL_MS) askOnce();
  else if (source && quietMs > STALE_AFTER_MS) {
    update({ link: "stale", stoodAt: state.stoodAt ?? lastSignAt });
  }
}

/** The relay reads them in this order, so the place's own come first. */
function wantedFeeds(): Wanted {
  const { tab, team, member, task, review, days, scope, inbox, flow } = state.place;
  const period: Query = days === "7" || days === "30" ? { days } : {};
  const spender: Query = scope && team ? { team } : { scope: "all" };
  return {
    ...member && { transcript: { member, turns: String(state.turns) } },
    ...team && !tab && { timeline: { team }, cost: { team }, caps: { team }, run: { team } },
    ...team && tab === "tasks" && {
      ...task && { task: { team, task } },
      ...review && { review: { team } },
      run: { team },
      ...!task && !review && { queue: { team }, board: boardQuery(team) },
    },
    ...tab === "cost" && { cost: { ...spender, ...period }, caps: spender },
    ...tab === "inbox" && { inbox: { ...inbox && { inbox } } },
    ...tab === "flows" && { flows: { ...flow && { flow } } },
    needs: {},
    teams: {},
  };
}

/** One team's or member's view must not stand in for another's. Any other may, until it is replaced. */
function dropUnwantedViews(wanted: Wanted): void {
  const subjectOf = (feeds: Partial<Record<string, Query>>, name: string): string => {
    const { team, member, task, days } = feeds[name] ?? {};
    return JSON.stringify([name in feeds, team, member, task, days]);
  };
  const before = wantedBefore;
  wantedBefore = wanted;
  const isKept = ([name]: [string, unknown]): boolean =>
    subjectOf(wanted, name) === subjectOf(before, name);
  const [views, problems] = [Object.entries(state.views), Object.entries(state.problems)];
  if ([...views, ...problems].every(isKept)) return;
  update({
    views: Object.fromEntries(views.filter(isKept)),
    problems: Object.fromEntries(problems.filter(isKept)),
  });
}

function listen(url: string, names: readonly string[]): EventSource {
  const events = new EventSource(url);
  if (state.link !== "stale") lastSignAt = Date.now();
  for (const name of [...names, "beat"]) {
    events.addEventListener(name, ({ data }) => {
      lastSignAt = Date.now();
      update({ link: "live", stoodAt: undefined });
      if (name === "beat") return;
      const view = JSON.parse(data);
      update({
        problems: { ...state.problems, [name]: view.error },
        views: view.error ? state.views : { ...state.views, [name]: view },
      });
    });
  }
  events.onerror = () => {
    disconnect();
    update({ link: "lost", stoodAt: state.stoodAt ?? Date.now() });
  };
  return events;
}

function disconnect(): void {
  source?.close();
  source = undefined;
}

/**
 * A browser keeps only six connections to a server, so a hidden page holds none, and asks now and
 * then for what its title shows. A page that has lost the relay asks the same, to learn why.
 */
async function askOnce(): Promise<void> {
  if (asking) return;
  asking = true;
  try {
    const needs = await request<Views["needs"]>("view", { show: "needs" });
    update({ link: "connecting", views: { ...state.views, needs } });
  } catch (thrown) {
    update({ link: asRequestError(thrown).kind === "unauthorized" ? "refused" : "lost" });
  } finally {
    [asking, lastSignAt] = [false, Date.now()];
  }
}
