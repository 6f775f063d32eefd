/** What a provider reports during a turn. lmctl ignores a type that it doesn't know. */
export type ProviderEvent =
  /**
   * The session that the turn runs in, as soon as it is known. On a resume, another id than the
   * expected one fails the turn, unless `moved` says that the conversation went with it. `memo` is
   * any text to get back as `session.memo` next turn; repeat the event to change it.
   */
  | { type: "session"; id: string; moved?: boolean; memo?: string }
  /** Something that the member said along the way: a whole message, not a fragment. */
  | { type: "text"; text: string }
  /** A fragment of what the member is saying. The whole still comes as `text` or `result`. */
  | { type: "delta"; text: string }
  /** A tool call that started, or one that was `denied`. */
  | { type: "tool"; name: string; detail?: string; denied?: boolean }
  /** How a shell command ended. */
  | { type: "tool_result"; exitCode?: number; output: string }
  /** The model was given this steering text. */
  | { type: "steered"; id: string }
  /** A call beyond the grant waits for `answer`, while other events go on. `command` is exact. */
  | { type: "approval"; id: string; tool: string; command?: string; path?: string; detail?: string }
  /** The call no longer waits for an answer. */
  | { type: "approval_withdrawn"; id: string }
  /** The provider is trying a request again. */
  | { type: "retry"; message: string }
  /** Something that the person should know, though the turn goes on. */
  | { type: "warning"; message: string }
  /** This turn's usage so far, never the session's. Each field replaces its earlier value. */
  | { type: "usage"; usage: Usage; model?: string }
  /** The turn finished. Ends the events. */
  | { type: "result"; text: string; model?: string }
  /** How much of one of the account's usage windows is used, from 0 to 1, if the CLI tells. */
  | { type: "limit_window"; name: string; usedShare: number; resetAt?: number }
  /** The turn failed. Ends the events. */
  | {
    type: "failure";
    kind: FailureKind;
    message: string;
    /** When a usage limit lifts, in milliseconds since 1970. */
    resetAt?: number;
    /** Default: `usage_limit` for the kind `upstream_throttled`, and none for the others. */
    cause?: FailureCause;
    /** Whether a usage limit binds only this model, and not the whole account. */
    modelOnly?: boolean;
    /** Whether the session holds the message, so that another try need not repeat it. */
    messageKept?: boolean;
  };

export type Failure = Extract<ProviderEvent, { type: "failure" }>;

/** What a provider knows about an error besides its text. Each outranks what the text suggests. */
export interface FailureClues {
  kind?: FailureKind;
  /** The HTTP status. */
  status?: number;
  resetAt?: number;
  cause?: FailureCause;
  modelOnly?: boolean;
  messageKept?: boolean;
}

/** Leave out what the provider doesn't tell: unknown is not zero. */
export interface Usage {
  /** All input tokens, cached ones included. */
  inputTokens?: number;
  /** All output tokens, reasoning included. */
  outputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  /** The provider's own figure. Without one, lmctl estimates from the tokens. */
  costUsd?: number;
  /** The size of the latest request's input. */
  contextTokens?: number;
  contextWindow?: number;
  /** Whether the turn counts against a subscription's limits, or is billed to a key. */
  paidBy?: "subscription" | "api_key";
}

/** Why a turn failed: the `errorKind` of `--json` output. */
export type FailureKind = typeof FAILURE_KINDS[number];

export const FAILURE_KINDS = [
  "not_installed",
  "not_seeded",
  "auth_required",
  "upstream_throttled",
  "model_unavailable",
  "session_not_found",
  "timeout",
  "interrupted",
  "cycle",
  "deadlock",
  "budget_exceeded",
  "access_denied",
  "provider_error",
] as const;

/** What lies behind a failure, and so decides whether lmctl waits, goes on elsewhere or gives up. */
export type FailureCause = typeof FAILURE_CAUSES[number];

export const FAILURE_CAUSES = [
  "usage_limit",
  "overloaded",
  "billing",
  "context_full",
  "cli_too_old",
] as const;
