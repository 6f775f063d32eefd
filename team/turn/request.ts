import type { Access } from "../../providers/contract.ts";
import { LmctlError } from "../error.ts";
import type { FlowOp, TimeLimits, Watcher } from "../runtime/mod.ts";
import type { TurnUsage } from "../store/mod.ts";

/** What a turn is to do. With no `text` and no `messageId`, it only delivers its sender's lane. */
export interface TurnRequest extends TimeLimits {
  text?: string;
  /** A message that was stored while it waited. */
  messageId?: number;
  /** Default: the caller's. */
  budgets?: readonly number[];
  /** Which session to run in. Default: `existing`. `either` starts one only if there is none. */
  session?: "existing" | "new" | "either";
  /** Holds this one turn to less than the member's grant. */
  maxAccess?: Access;
  /** More folders that the member may change. */
  writable?: readonly string[];
  /** Replaces the team briefing. */
  systemPrompt?: string;
  op?: FlowOp;
  /** Whether to queue the reply back to the sender, who isn't there to take it. */
  replyBack?: boolean;
  watch?: Watcher;
  /** Called with the message's id once it is stored and the turn is about to start. */
  accepted?(messageId: number): void;
  /** Whether the caller will send its message again after this failure, so that it isn't failed. */
  willRetry?(error: LmctlError): boolean;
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
