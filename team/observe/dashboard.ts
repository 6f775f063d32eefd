/** What only the dashboard asks. */
import { LmctlError } from "../error.ts";
import { canAllowAlways, openAsks } from "../turn/ask/mod.ts";
import type { Ask, Caller } from "../programs/runtime/mod.ts";
import {
  addDismissal,
  draftOfTurn,
  flowRunIn,
  type MemberRef,
  membersOfTeam,
  steeringOwedTo,
  type SteeringRow,
  taskNamed,
} from "../base/store/mod.ts";
import type { Need } from "./need.ts";
import { holdsWorkUp, needsYou } from "./needs.ts";
import { type FlowStatus, flowStatus, liveFlows } from "./runs.ts";

/** Something that needs the person, with what can be done about it on the page. */
export interface OpenNeed extends Need {
  /** The title of its task. */
  title: string | null;
  /** The question or approval, if it is one. */
  request: Ask | null;
  canDismiss: boolean;
  canAllowAlways: boolean;
}

/** The list that `status` has. Its commands work in any folder. */
export function openNeeds(caller: Caller, since: number): OpenNeed[] {
  const { store } = caller.runtime;
  const asks = new Map(openAsks(store).map((ask) => [ask.id, ask]));
  return needsYou(caller, { since }).map((need) => {
    const request = asks.get(need.ask ?? "") ?? null;
    const task = need.team && need.task ? taskNamed(store, need.team, need.task) : undefined;
    return {
      ...need,
      title: task?.title ?? null,
      request,
      canDismiss: !request || !holdsWorkUp(store, request),
      canAllowAlways: request?.kind === "approval" && canAllowAlways(store, request),
    };
  });
}

/** Takes something off the list of what needs the user, for as long as it is the same trouble. */
export function dismissNeed({ runtime: { store } }: Caller, id: string): void {
  const ask = openAsks(store).find((ask) => ask.id === id);
  if (ask && holdsWorkUp(store, ask)) {
    throw new LmctlError("invalid", `Cannot dismiss ${id}: ${ask.member} waits for it`, {
      hint: "answer it, or stop that work",
    });
  }
  addDismissal(store, id);
}

export function liveFlowIds({ runtime: { store } }: Caller): number[] {
  return liveFlows(store).map(({ id }) => id);
}

/** The member that had an alias last, whether or not the teamfile still has its line. */
export function lastKnownMember(
  caller: Caller,
  team: string,
  alias: string,
): MemberRef | undefined {
  return membersOfTeam(caller.runtime.store, team).find((member) => member.alias === alias);
}

/** The steering that a member's turns accepted, and its model has yet to get. */
export function queuedSteering({ runtime: { store } }: Caller, member: MemberRef): SteeringRow[] {
  return steeringOwedTo(store, member.id);
}

/** The state that `status` gives the run in a folder. */
export function outcomeOfRun({ runtime: { store } }: Caller, folder: string): FlowStatus["state"] {
  const run = flowRunIn(store, folder);
  return run ? flowStatus(store, run).state : "unfinished";
}

/** The end of what a running turn's member is saying, if it is in the middle of that. */
export function streamingText(caller: Caller, turnId: number): string | undefined {
  return draftOfTurn(caller.runtime.store, turnId);
}
