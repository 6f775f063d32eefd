import type { FailureCause, FailureKind } from "../providers/contract.ts";

/** Why work that a member finished isn't done. */
export const WORK_FAILURES = [
  "check_failed",
  "review_rejected",
  "merge_conflict",
  "schema_mismatch",
  "gave_up",
] as const;

export function isWorkFailure(kind: ErrorKind | null): boolean {
  return WORK_FAILURES.some((each) => each === kind);
}

/** The failures of a turn, of its work, of a request that never became a turn, and of lmctl itself. */
export type ErrorKind =
  | FailureKind
  | typeof WORK_FAILURES[number]
  | "busy"
  | "no_sandbox"
  | "no_runner"
  | "unreachable"
  | "usage"
  | "invalid"
  | "storage"
  | "bug";

export interface ErrorOptions {
  /** The next step. */
  hint?: string;
  /** When a usage limit lifts, in milliseconds since 1970. */
  resetAt?: number;
  cause?: FailureCause;
  /** Whether the provider said only that it was throttled, so that `usage_limit` is a guess. */
  vague?: boolean;
  /** Whether a usage limit binds only the model that ran. */
  modelOnly?: boolean;
  /** Whether the session holds the message that failed. */
  messageKept?: boolean;
  /** Whether an interruption is a person's wish, and so is no failure. */
  stopped?: boolean;
  /** Fields for `--json` output. */
  details?: Record<string, unknown>;
}

/** A failure, which is shown as a message and a hint. Only a `bug` has a stack trace in it. */
export class LmctlError extends Error {
  override readonly name = "LmctlError";
  readonly kind: ErrorKind;
  readonly hint?: string;
  readonly resetAt?: number;
  override readonly cause?: FailureCause;
  readonly vague?: boolean;
  readonly modelOnly?: boolean;
  readonly messageKept?: boolean;
  readonly stopped: boolean;
  readonly details: Record<string, unknown>;

  constructor(kind: ErrorKind, message: string, options: ErrorOptions = {}) {
    super(message);
    this.kind = kind;
    this.hint = options.hint;
    this.resetAt = options.resetAt;
    this.cause = options.cause ?? (kind === "upstream_throttled" ? "usage_limit" : undefined);
    this.vague = options.vague;
    this.modelOnly = options.modelOnly;
    this.messageKept = options.messageKept;
    this.stopped = options.stopped ?? false;
    this.details = options.details ?? {};
  }

  /** A copy with more details. One error can be thrown to many calls, so it is never changed. */
  with(details: Record<string, unknown>): LmctlError {
    return new LmctlError(this.kind, this.message, {
      ...this,
      details: { ...this.details, ...details },
    });
  }

  /** The message and its hint, for places that have room for one text. */
  get explanation(): string {
    return this.hint ? `${this.message}; ${this.hint}` : this.message;
  }
}

/** The reason for an interruption that a person asked for. */
export function stopError(message: string): LmctlError {
  return new LmctlError("interrupted", message, { stopped: true });
}

/** Why something was thrown, without the call details that Deno appends to a system error. */
export function reasonOf(thrown: unknown): string {
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return message.replace(/ \(os error \d+\).*/s, "");
}

/** Runs file work, and turns its failure into an error that begins "Cannot `what`". */
export function onDisk<T>(what: string, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof LmctlError) throw thrown;
    throw new LmctlError("storage", `Cannot ${what}: ${reasonOf(thrown)}`);
  }
}

/** Runs file work, and gives undefined if the file isn't there. */
export function ifExists<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof Deno.errors.NotFound) return undefined;
    if (thrown instanceof Deno.errors.NotADirectory) return undefined;
    throw thrown;
  }
}

/** Anything that was thrown, as an error that can be recorded and shown. */
export function asError(thrown: unknown): LmctlError {
  if (thrown instanceof LmctlError) return thrown;
  if (isSystemError(thrown)) return new LmctlError("storage", thrown.message);
  if (thrown instanceof DOMException && thrown.name === "AbortError") {
    return new LmctlError("interrupted", thrown.message);
  }
  const trace = thrown instanceof Error ? thrown.stack : undefined;
  return new LmctlError("bug", `lmctl hit a bug of its own: ${trace ?? thrown}`);
}

/** Deno has a class for only some of the system's errors. The others, such as a full disk, have a code. */
function isSystemError(thrown: unknown): thrown is Error {
  if (!(thrown instanceof Error)) return false;
  return Object.values(Deno.errors).some((type) => thrown instanceof type) ||
    ("code" in thrown && /^E[A-Z\d]+$/.test(String(thrown.code)));
}
