import type { Failure, FailureCause, FailureKind } from "../../providers/contract.ts";
import { asError, LmctlError } from "../error.ts";
import { addressOf } from "../members/teamfile/mod.ts";
import { formatDuration, localTime } from "../time.ts";
import { command, excerpt } from "../words.ts";
import { ProviderFault } from "../programs/process/mod.ts";
import { TURN_KINDS } from "../turn_kinds.ts";
import type { ActiveTurn } from "./active_turn.ts";
import type { PreparedTurn } from "./request.ts";

/** The error for a failure that a provider reported: what it said, and what to do next. */
export function failureError(
  turn: ActiveTurn,
  prepared: PreparedTurn,
  failure: Omit<Failure, "type">,
): LmctlError {
  const { claim, loaded: { provider }, session } = prepared;
  const { kind, resetAt, cause, modelOnly, messageKept } = failure;
  const address = addressOf(claim.member, claim.caller.cwd);
  const hints: Partial<Record<FailureKind, string>> = {
    not_installed: provider.installHint && `install it with \`${provider.installHint}\``,
    auth_required: provider.loginHint ?? `log in to ${provider.name}, then try again`,
    upstream_throttled: resetAt === undefined
      ? "try again later"
      : `the limit resets at ${localTime(resetAt)}, in ${formatDuration(resetAt - Date.now())}` +
        (claim.kind === "chat" ? "; --wait waits for that" : ""),
    model_unavailable: "change its model= in the teamfile",
    session_not_found: `run ${command("refresh", address)} to start a new one`,
  };
  const byCause: Partial<Record<FailureCause, string>> = {
    overloaded: `${provider.name}'s service is overloaded; try again soon, or add --wait`,
    billing:
      "waiting won't help: add credit, raise the account's spend cap, or change its model= or account=",
    context_full: `its session is full: ${command("refresh", address)} starts a new one`,
    cli_too_old: provider.installHint && `upgrade it with \`${provider.installHint}\``,
  };
  const said = excerpt(turn.redact(failure.message).trim(), 2000);
  // A task's or a review's first turn has no session yet either, but may have done much.
  const what = session || !TURN_KINDS[claim.kind].briefing
    ? `${claim.member.alias}'s turn failed`
    : `${claim.member.alias} didn't start`;
  return new LmctlError(kind, `${what} (${kind}): ${provider.name}: ${said}`, {
    hint: (cause && byCause[cause]) ?? hints[kind] ??
      `${command("tail", address)} shows how far it got; then try again`,
    resetAt,
    cause,
    vague: cause === undefined,
    modelOnly,
    messageKept,
  });
}

/** The error for anything that was thrown while a provider ran. */
export function thrownError(turn: ActiveTurn, prepared: PreparedTurn, thrown: unknown): LmctlError {
  const { signal } = turn;
  const error = asError(signal.aborted ? signal.reason : thrown);
  const { kind, message, hint } = error;
  if (error instanceof ProviderFault) {
    return failureError(turn, prepared, { kind: "provider_error", message });
  }
  if (kind === "bug") return new LmctlError(kind, turn.redact(message));
  if (kind !== "not_installed") return error;
  return new LmctlError(kind, `Cannot run ${turn.member.alias}: ${message}`, { hint });
}
