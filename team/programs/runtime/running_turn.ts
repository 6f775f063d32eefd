import type { Grant } from "../../base/policy/mod.ts";
import type { MemberRef, TurnEvent } from "../../base/store/mod.ts";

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
  /** The ids of the answers that `ask` has handed over, and that the model may not have read yet. */
  readonly unreadAnswers: number[];
  /** For each member that has replied to it, a promise that nothing of that turn still runs. */
  readonly calleeExits: Promise<void>[];
  /** Hears of this turn and of all those below it. */
  readonly watch: Watcher;
  /** Tells the watchers of something that the turn did, and keeps it for `tail`. */
  report(activity: StoredActivity): void;
  /** Blanks the provider's secrets out of a text that is to be stored. */
  redact(text: string): string;
  /** Blanks only its account's and servers' values, out of a text that others are to work from. */
  redactMessage(text: string): string;
}

/** The step of a flow that a turn runs. */
export interface FlowOp {
  id: string;
  agent: string;
  /** The id of the flow's inbox, if it has one. */
  inbox?: string;
}

/** Something that a turn did. A `delta` is a fragment of a `text`, or of the reply, still to come. */
export type Activity =
  | StoredActivity
  | { type: "delta"; text: string }
  | { type: "start" | "end"; text?: undefined };

/** An activity that `tail` shows too. Each `asked` that is `waiting` is followed by `ask_closed`. */
export type StoredActivity =
  | {
    type: Exclude<TurnEvent["type"], "asked" | "ask_closed">;
    text: string;
    exitCode?: number;
    /** Whether a notice only explains a wait, with nothing wrong. */
    isRoutine?: true;
  }
  | { type: "asked" | "ask_closed"; text: string; ask: Ask };

/** A question or an approval that a member put to a person, as `lmctl asks --json` gives it. */
export interface Ask {
  /** The id as it is shown, such as `ask_3`. */
  id: string;
  kind: "question" | "approval";
  /** The member's alias. */
  member: string;
  /** Its teamfile's path. */
  team: string;
  /** The question, or the call with its control characters made visible. */
  text: string;
  since: string;
  /** Whether the member is waiting for the answer now, and until when. */
  waiting: boolean;
  until: string | null;
  /** The answers that the member suggests. Any other can be given too. */
  choices: string[];
  /** The exact parts of the call that needs approval. */
  tool: string | null;
  command: string | null;
  path: string | null;
}

export type Watcher = (turn: RunningTurn, activity: Activity) => void;

/** The member whose day a turn is charged to. */
export interface Payer {
  id: number;
  alias: string;
  budget?: number;
}

/** How long a turn may take. */
export interface TimeLimits {
  /** It limits the whole turn. */
  timeoutMs?: number;
  /** It limits a time in which the provider prints nothing. Waiting for a teammate doesn't count. */
  idleTimeoutMs?: number;
}
