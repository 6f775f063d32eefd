import type { Access } from "../../providers/contract.ts";
import type { Session, ToolServer, Turn } from "../../providers/turn.ts";
import type { Claim } from "./claim/mod.ts";
import { LmctlError } from "../error.ts";
import type { Grant } from "../base/policy/mod.ts";
import type { LoadedProvider } from "../programs/process/mod.ts";
import type { FlowOp, Payer, TimeLimits, Watcher } from "../programs/runtime/mod.ts";
import type { EnvChanges } from "../base/settings/mod.ts";
import type { SessionRow, TurnUsage } from "../base/store/mod.ts";
import type { Workspace } from "../workspace/mod.ts";

/** What a turn is to do. With no `text` and no `messageId`, it only delivers its sender's lane. */
export interface TurnRequest extends TimeLimits {
  text?: string;
  /** A message that was stored while it waited. */
  messageId?: number;
  /** What lmctl says in a later round. Messages that the session holds aren't repeated. */
  followUp?: string;
  /** By default they are the caller's. */
  budgets?: readonly number[];
  /** Which session to run in. Default: `existing`. `either` starts one only if there is none. */
  session?: "existing" | "new" | "either";
  /** Holds this one turn to less than the member's grant. */
  maxAccess?: Access;
  /** More folders that the member may change. */
  writable?: readonly string[];
  /** More folders that it must be able to read. */
  readable?: readonly string[];
  images?: Turn["images"];
  /** What the reply must be. */
  schema?: ReplySchema;
  /** Replaces the team briefing. */
  systemPrompt?: string;
  op?: FlowOp;
  /** Whether to queue the reply back to the sender, who isn't there to take it. */
  replyBack?: boolean;
  watch?: Watcher;
  /**
   * Called once the turn is known to be allowed, before anything is stored. If it gives true, a
   * turn that succeeds leaves its member held and its messages in flight, for its work's checks.
   */
  willCheck?(prepared: PreparedTurn): Promise<boolean>;
  /** Called if the turn must wait for room under a cap. It stores the message, and gives its id. */
  waitingForCaps?(reason: LmctlError): number;
  /** Called with the message's id once it is stored and the turn is about to start. */
  accepted?(messageId: number): void;
  /** Called as the member makes a call of its own, before that call is served. */
  calling?(): void;
  /** Whether the caller will send its message again after this failure, so that it isn't failed. */
  willRetry?(error: LmctlError): Resend | undefined;
}

/** Where a message goes when it is sent again. */
export type Resend = "same session" | "other session";

/** A JSON Schema, and the reader that finds the JSON in a reply and validates it. */
export interface ReplySchema {
  json: object;
  read(reply: string): { json: string } | { problem: string };
}

/** A turn that the provider finished, in the expected session. */
export interface TurnResult {
  turnId: number;
  messageId: number;
  sessionId: string;
  replyText: string;
  model?: string;
  usage: TurnUsage;
  /** The tool calls that the provider refused. */
  denied: string[];
}

/** A claimed member, checked and ready to run. */
export interface PreparedTurn {
  claim: Claim;
  loaded: LoadedProvider;
  grant: Grant;
  payer: Payer;
  /** What its account and its servers change in the provider's environment. Each value is secret. */
  env: EnvChanges;
  servers: ToolServer[];
  /** The session to resume, if the turn doesn't start one. */
  session?: Session;
  stored?: SessionRow;
  /** What the caller should know before the turn starts. */
  notices: string[];
  /** Whether an operator has confirmed the grant. */
  confirmed: boolean;
  /** The worktree that it runs in, if lmctl made one. */
  worktree?: Workspace;
  /** What the member is to be told of the conflicts in that worktree. */
  conflicts?: string;
  /** The secrets in the files that were copied there, by name. No record may have their values. */
  copied?: Record<string, string>;
  /** In a folder of the user's, the files with secrets that the sandbox hides. */
  secretFiles?: string[];
}
