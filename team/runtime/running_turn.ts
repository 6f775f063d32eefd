import type { Grant } from "../policy/mod.ts";
import type { MemberRef, TurnEvent } from "../store/mod.ts";

/** A turn that this process runs, as the calls that it makes see it. */
export interface RunningTurn {
  readonly id: number;
  readonly member: MemberRef;
  readonly parent?: RunningTurn;
  readonly startedAt: number;
  readonly ended: boolean;
  readonly grant: Grant;
  readonly payer: Payer;
  /** These limits also bind the calls that the turn makes. */
  readonly limits: TimeLimits;
  /** How many queued messages led to this turn. */
  readonly hops: number;
  readonly budgets: readonly number[];
  readonly op?: FlowOp;
  /** Hears of this turn and of all those below it. */
  readonly watch: Watcher;
}

/** The step of a flow that a turn runs. */
export interface FlowOp {
  id: string;
  agent: string;
  /** The id of the flow's inbox, if it has one. */
  inbox?: string;
}

/** Something that a turn did. */
export type Activity = Omit<TurnEvent, "at"> | { type: "start" | "end"; text?: undefined };

export type Watcher = (turn: RunningTurn, activity: Activity) => void;

/** The member whose day a turn is charged to. */
export interface Payer {
  id: number;
  alias: string;
  budget?: number;
}

/** How long a turn may take. */
export interface TimeLimits {
  /** For the whole turn. */
  timeoutMs?: number;
  /** For a time in which the provider prints nothing. Waiting for a teammate doesn't count. */
  idleTimeoutMs?: number;
}
