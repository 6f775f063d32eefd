import type { MemberView, TeamView, Views } from "../shapes.ts";

/** Where the person is. It is kept in the address, so that reloading and Back work. */
export interface Place {
  tab?: string;
  team?: string;
  member?: string;
  inbox?: string;
  flow?: string;
  op?: string;
  days?: string;
  /** How many milliseconds the timeline covers. */
  span?: string;
}

export interface State {
  place: Place;
  /** The latest of each feed, or why it couldn't be read. */
  views: Partial<Views>;
  problems: Partial<Record<string, string>>;
  link: "connecting" | "live" | "lost" | "refused";
  /** When the page stopped hearing from the relay, while it doesn't. */
  stoodAt?: number;
  /** How many turns of the transcript are asked for. */
  turns: number;
  /** A turn to scroll to, as soon as the transcript has it. */
  sought?: number;
  draw(): void;
}

export const FIRST_TURNS = 20;

export const state: State = {
  place: placeInAddress(),
  views: {},
  problems: {},
  link: "connecting",
  turns: FIRST_TURNS,
  draw() {},
};

/** The moment that the page shows. With no news, nothing says that a turn has gone on. */
export function present(): number {
  return state.stoodAt ?? Date.now();
}

export function placeInAddress(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The link to the present place with some changes. */
export function linkTo(change: Place): string {
  const parts = Object.entries({ ...state.place, ...change }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`;
}

export function go(change: Place): void {
  location.hash = linkTo(change);
}

export function currentTeam(): TeamView | undefined {
  return state.views.teams?.teams.find(({ path }) => path === state.place.team);
}

export function memberAt(address: string | undefined): MemberView | undefined {
  return state.views.teams?.teams.flatMap(({ members }) => members)
    .find((member) => member.address === address);
}
