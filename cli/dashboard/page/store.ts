/// <reference lib="dom" />
/** All that the page knows. Components read `state`, and only `update` changes it. */
import type { MemberView, TeamView, Views } from "../shapes.ts";

/** Where the person is. It is kept in the address, so that reloading and Back work. */
export interface Place {
  tab?: string;
  team?: string;
  /** The member whose transcript is open. */
  member?: string;
  /** The member whose diff is open. */
  changes?: string;
  task?: string;
  /** Set while the person steps through tasks. With no `task`, they are at the end. */
  review?: string;
  inbox?: string;
  flow?: string;
  op?: string;
  days?: string;
  /** "team" if the Cost tab covers one team. Like `lmctl cost`, it covers all by default. */
  scope?: string;
  /** How many milliseconds the timeline covers. */
  span?: string;
}

/** What is typed in a box. The relay acts only once on the requests that carry one `key`. */
export interface Draft {
  text: string;
  key: string;
  /** What was last sent under that key, where that was more than the text. */
  body?: string;
}

/** How the requests about one subject, such as a member or a task, have gone. */
export interface Attempt {
  /** The routes that haven't answered yet. */
  pending: string[];
  /** A `busy` refusal holds only while the member is at work. */
  error?: { message: string; busy?: boolean };
  /** When the last answer came. */
  answeredAt?: number;
  /** Where the last steering went, if the transcript won't show that. */
  note?: string;
}

export interface State {
  place: Place;
  /** The latest of each feed, or why it couldn't be read. */
  views: Partial<Views>;
  problems: Partial<Record<string, string>>;
  link: "connecting" | "live" | "stale" | "lost" | "refused";
  /** When the page last heard from the relay, while it doesn't. */
  stoodAt?: number;
  /** How many turns of the transcript are asked for. */
  turns: number;
  /** The id of an element to scroll to, as soon as the page has it. */
  sought?: string;
  /** Both by subject. */
  drafts: Partial<Record<string, Draft>>;
  attempts: Partial<Record<string, Attempt>>;
}

export const FIRST_TURNS = 20;

const current: State = {
  place: {},
  views: {},
  problems: {},
  link: "connecting",
  turns: FIRST_TURNS,
  drafts: {},
  attempts: {},
};
const listeners: (() => void)[] = [];

export const state: Readonly<State> = current;

export function update(change: Partial<State>): void {
  Object.assign(current, change);
  for (const listener of listeners) listener();
}

export function onUpdate(listener: () => void): void {
  listeners.push(listener);
}

/** The moment that the page shows. With no news, nothing says that a turn has gone on. */
export function present(): number {
  return state.stoodAt ?? Date.now();
}

export function currentTeam(): TeamView | undefined {
  return state.views.teams?.teams.find(({ path }) => path === state.place.team);
}

export function memberAt(address: string): MemberView | undefined {
  const team = state.views.teams?.teams.find(({ path }) => address.startsWith(`${path}:`));
  return team?.members.find((member) => member.address === address);
}

/** Whether a member has a turn running, even if its line has gone from the teamfile. */
export function hasTurn(address: string): boolean {
  return state.views.teams?.turns.some(({ member }) => member === address) ?? false;
}
