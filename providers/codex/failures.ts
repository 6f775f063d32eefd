/** Sorts codex's errors into failures. */
import { failure } from "../adapter/failure.ts";
import type { Failure, FailureClues, Json, ProviderEvent, Session } from "../contract.ts";

const BILLING: FailureClues = { kind: "upstream_throttled", cause: "billing" };
const OVERLOADED: FailureClues = { kind: "upstream_throttled", cause: "overloaded" };

/** The meaning of each `CodexErrorInfo` of codex 0.177. The words decide what this leaves open. */
const TYPED_ERRORS = new Map<string, FailureClues>([
  ["apiKeySpendLimitExceeded", BILLING],
  ["projectSpendLimitExceeded", BILLING],
  ["organizationSpendLimitExceeded", BILLING],
  ["flexUnavailable", OVERLOADED],
  ["serverOverloaded", OVERLOADED],
  ["policyCapacityUnavailable", OVERLOADED],
  // An empty balance has this type too.
  ["usageLimitExceeded", { kind: "upstream_throttled" }],
  ["rateLimitExceeded", { kind: "upstream_throttled" }],
  ["contextWindowExceeded", { kind: "provider_error", cause: "context_full" }],
  ["modelNotFound", { kind: "model_unavailable" }],
  ["unauthorized", { kind: "auth_required" }],
]);

/** codex takes anything but a UUID for a session's name, and starts a new session if none has it. */
export function badSessionId({ id }: Session): Failure | undefined {
  if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(id)) return undefined;
  return failure(`"${id}" is not a codex session id`, { kind: "session_not_found" });
}

/** codex has renewed its token by the time that it reports a 401, so more tries are futile. */
export function retryOrFailure(message: string, errorInfo?: Json): ProviderEvent {
  const { kind } = failure(message, cluesIn(errorInfo));
  if (kind !== "auth_required") return { type: "retry", message };
  return failure(message.replace(/^Reconnecting.*?\((.*)\)$/s, "$1"), { kind });
}

export function turnFailure(message = "It failed", errorInfo?: Json): Failure {
  const keyIsUnset = message.startsWith("Missing environment variable");
  return failure(message, keyIsUnset ? { kind: "auth_required" } : cluesIn(errorInfo));
}

/** The type is a name, or an object with an HTTP status. The rollout has both in snake case. */
function cluesIn(errorInfo?: Json): FailureClues {
  const name = errorInfo?.string()?.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const details = errorInfo?.entries()[0]?.[1];
  return TYPED_ERRORS.get(name ?? "") ??
    { status: details?.number("httpStatusCode") ?? details?.number("http_status_code") };
}
