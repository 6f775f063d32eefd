import { state } from "./state.ts";

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";

/** The parameters of each feed that is wanted, by its name. */
export type Wanted = Record<string, Record<string, string>>;

let source: EventSource | undefined;
let wantedBefore: Wanted = {};

/** Keeps `state.views` current for these feeds. A hidden page asks for none, and so costs nothing. */
export function follow(wanted: Wanted): void {
  const show = Object.keys(wanted);
  const url = addressOf("events", Object.assign({ show: show.join() }, ...Object.values(wanted)));
  if (source?.url === url && !document.hidden) return;
  source?.close();
  source = undefined;
  const kept = ([name]: [string, unknown]): boolean =>
    subjectOf(wanted, name) === subjectOf(wantedBefore, name);
  state.views = Object.fromEntries(Object.entries(state.views).filter(kept));
  state.problems = Object.fromEntries(Object.entries(state.problems).filter(kept));
  wantedBefore = wanted;
  if (document.hidden) state.stoodAt ??= Date.now();
  else source = listen(url, show);
}

/** Asks for something to be done to a member. A refusal is thrown, with its reason. */
export async function act(
  action: "chat" | "stop" | "refresh",
  member: string,
  body?: string,
): Promise<{ turnId?: number | null; stopped?: boolean }> {
  const response = await fetch(addressOf(action, { member }), { method: "POST", body }).catch(
    () => {
      throw new Error("The relay didn't answer. Is `lmctl serve start` still running?");
    },
  );
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Error(isJson ? (await response.json()).message : await response.text());
}

/** One team's or member's view must not stand in for another's. Any other may, until it is replaced. */
function subjectOf(wanted: Wanted, name: string): string {
  const { team, member, days } = wanted[name] ?? {};
  return JSON.stringify([name in wanted, team, member, days]);
}

function listen(url: string, names: readonly string[]): EventSource {
  const events = new EventSource(url);
  for (const name of names) {
    events.addEventListener(name, ({ data }) => {
      const view = JSON.parse(data);
      state.link = "live";
      state.stoodAt = undefined;
      state.problems[name] = view.error;
      if (!view.error) state.views = { ...state.views, [name]: view };
      state.draw();
    });
  }
  events.onerror = () => {
    // A browser retries a lost connection by itself, and gives up on one that was refused.
    state.link = events.readyState === EventSource.CLOSED ? "refused" : "lost";
    state.stoodAt ??= Date.now();
    state.draw();
  };
  return events;
}

function addressOf(route: string, query: Record<string, string>): string {
  return `${location.origin}/api/${route}?${new URLSearchParams({ ...query, token: TOKEN })}`;
}
