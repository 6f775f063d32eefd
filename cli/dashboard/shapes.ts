/** What the server sends and the page reads. Times are ISO 8601, and a member is `FILE:ALIAS`. */
import type { StepView } from "../../team/flow/mod.ts";
import type { ThreadEntry } from "../../team/inbox/mod.ts";
import type {
  CostChart,
  LaneStatus,
  MemberHealth,
  PastTurn,
  TimelineTurn,
} from "../../team/observe/mod.ts";

/** Each feed's view, by the name of its event. */
export interface Views {
  teams: TeamsView;
  timeline: { turns: Span[]; more: boolean };
  transcript: { turns: TranscriptTurn[]; more: boolean; warning: string | null };
  cost: CostView;
  inbox: InboxView;
  flows: FlowsView;
}

/** `status --json`, with each member as in `health --json`. */
export interface TeamsView {
  teams: TeamView[];
  turns: (Call & { id: number; parentId: number | null; kind: Span["kind"] })[];
  waits: Call[];
  lanes: LaneView[];
  relay: { draining: boolean };
}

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

/** A turn as in `tail --json`. */
export interface TranscriptTurn extends Pick<Span, "kind" | "state" | "errorKind"> {
  model: string | null;
  id: number | null;
  from: string | null;
  startedAt: string | null;
  endedAt: string | null;
  prompt: string;
  events: (Pick<PastTurn["events"][number], "type" | "text"> & { at: string })[];
  replyText: string | null;
  message: string | null;
  usage: Price;
}

export type CostView = CostChart;
export type Spending = CostChart["total"];

/** The inboxes as in `team list --json`, and the messages of one as in `team show --json`. */
export interface InboxView {
  inboxes: { id: string; name: string; members: string[]; messageCount: number }[];
  shown: string | null;
  messages: (ThreadEntry["message"] & { read_by: Record<string, string> })[];
}

export interface FlowsView {
  runs: { id: string; task: string; startedAt: string; running: boolean }[];
  shown: (Price & { id: string; folder: string; team: string; stages: Step[][] }) | null;
}

/** An op, the planning or the synthesis. */
export interface Step extends Price, Pick<StepView, "id" | "state" | "durationMs" | "note"> {
  agent: string;
  task: string;
  after: string[];
  reply: string;
}

export interface Price {
  costUsd: number | null;
  costEstimated: boolean;
}
