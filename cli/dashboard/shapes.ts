/** What the server sends and the page reads. Times are ISO 8601, and a member is `FILE:ALIAS`. */
import type { StepView } from "../../team/backlog/flow/mod.ts";
import type { ThreadEntry } from "../../team/talk/inbox/mod.ts";
import type {
  CapSum,
  CostChart,
  FlowStatus,
  LaneStatus,
  MemberHealth,
  OpenNeed,
  PastTurn,
  Status,
  TimelineTurn,
} from "../../team/observe/mod.ts";
import type { Ask } from "../../team/programs/runtime/mod.ts";
import type { TaskViews } from "./task_shapes.ts";

/** Each feed's view, by the name of its event. */
export interface Views extends TaskViews {
  needs: { needs: NeedView[] };
  teams: TeamsView;
  timeline: { turns: Span[]; more: boolean };
  transcript: TranscriptView;
  cost: CostView;
  caps: { caps: CapView[] };
  inbox: InboxView;
  flows: FlowsView;
}

export type { Ask };

export interface NeedView extends Omit<OpenNeed, "since"> {
  since: string;
  teamName: string | null;
}

/** `status --json`, with each member as in `health --json`. */
export interface TeamsView {
  teams: TeamView[];
  turns: (Call & { id: number; parentId: number | null; kind: Span["kind"] })[];
  waits: Call[];
  lanes: LaneView[];
  /** For each lane, the command that delivers it if it is stuck. */
  deliverCommands: (string | null)[];
  limits: WithIsoReset<Status["limits"][number]>[];
  windows: WithIsoReset<Status["windows"][number]>[];
  relay: { draining: boolean };
}

type WithIsoReset<T> = Omit<T, "resetAt"> & { resetAt: string | null };

export interface TeamView {
  path: string;
  name: string;
  /** The path as it would be typed in the relay's folder. */
  shortPath: string;
  /** Whether a flow wrote it for its own agents, whose sessions start with their first ops. */
  ofFlow: boolean;
  problem: string | null;
  members: MemberView[];
}

export interface MemberView extends MemberHealth {
  address: string;
  worktree: boolean;
}

export interface Call {
  member: string;
  from: string | null;
  since: string;
}

export interface LaneView extends Pick<LaneStatus, "state" | "reason"> {
  from: string;
  to: string;
  messages: { message_id: string; state: string; createdAt: string; preview: string }[];
}

export type Span = TimelineTurn;

export interface TranscriptView {
  turns: TranscriptTurn[];
  more: boolean;
  warning: string | null;
  /** The steering that the member has yet to get, and the turn that accepted each text. */
  queued: { id: number; turnId: number; route: string | null; text: string }[];
}

/** A turn as in `tail --json`. */
export interface TranscriptTurn extends Pick<Span, "kind" | "state" | "errorKind" | "stopped"> {
  model: string | null;
  /** Who stood in for the member. */
  standIn: string | null;
  id: number | null;
  from: string | null;
  startedAt: string | null;
  endedAt: string | null;
  prompt: string;
  events: (Pick<PastTurn["events"][number], "type" | "text" | "exitCode"> & { at: string })[];
  /** The end of what a running turn is saying. */
  draft: string | null;
  replyText: string | null;
  message: string | null;
  usage: Price;
}

export type CostView = CostChart;
export type CapView = CapSum;
export type Spending = CostChart["total"];

/** The inboxes as in `team list --json`, and the messages of one as in `team show --json`. */
export interface InboxView {
  inboxes: {
    id: string;
    name: string;
    members: string[];
    messageCount: number;
    /** How many of them some member has yet to read. */
    unread: number;
    shortPath: string | null;
  }[];
  shown: string | null;
  messages: (ThreadEntry["message"] & {
    cut: boolean;
    read_by: Record<string, string>;
    unread_by: string[];
  })[];
}

export interface FlowsView {
  runs: {
    id: string;
    task: string;
    startedAt: string;
    running: boolean;
    outcome: FlowStatus["state"];
  }[];
  shown: RunView | null;
}

export interface RunView extends Price {
  id: string;
  folder: string;
  team: string;
  stages: Step[][];
  /** Why it ended early. */
  trouble: string | null;
  /** The command that goes on with it, if it ended early. */
  resume: string | null;
}

/** An op, the planning or the synthesis. */
export interface Step extends Price, Pick<StepView, "id" | "state" | "durationMs" | "note"> {
  agent: string;
  task: string;
  after: string[];
  reply: string;
  replyCut: boolean;
}

export interface Price {
  costUsd: number | null;
  costEstimated: boolean;
}
