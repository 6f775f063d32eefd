/** Sorts codex's errors into failures. */
import { classify, failure } from "../adapter/failure.ts";
import type { Failure, ProviderEvent, Session } from "../contract.ts";

/** codex takes anything but a UUID for a session's name, and starts a new session if none has it. */
export function badSessionId({ id }: Session): Failure | undefined {
  if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(id)) return undefined;
  return failure(`"${id}" is not a codex session id`, { kind: "session_not_found" });
}

/** codex has renewed its token by the time that it reports a 401, so more tries are futile. */
export function retryOrFailure(message: string): ProviderEvent {
  if (classify(message) !== "auth_required") return { type: "retry", message };
  return failure(message.replace(/^Reconnecting.*?\((.*)\)$/s, "$1"));
}

export function turnFailure(message = "It failed"): Failure {
  const keyIsUnset = message.startsWith("Missing environment variable");
  return failure(message, keyIsUnset ? { kind: "auth_required" } : {});
}
