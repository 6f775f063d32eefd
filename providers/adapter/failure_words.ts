/** What the words of an error from a CLI or an API mean. In each list, the first match decides. */
import type { FailureCause, FailureKind } from "../contract.ts";

/** Words that outrank the HTTP status, which vendors use for several causes at once. */
export const DECISIVE_WORDS: [FailureKind, FailureCause | undefined, RegExp][] = [
  ["auth_required", undefined, /IneligibleTierError|api key (has )?expired/i],
  ["upstream_throttled", "billing", /\blimit: 0\b(?!\.\d)|can.t use your Claude subscription/],
  ["upstream_throttled", "billing", /spend cap|with your ChatGPT plan, upgrade to/i],
];

export const KIND_WORDS: [FailureKind, RegExp][] = [
  ["session_not_found", /\bno (saved |previous )?(conversation|rollout|session)s? found/i],
  ["session_not_found", /session not found|does not match any session/i],
  [
    "auth_required",
    /not (logged|signed) in|run \/login|(log|sign) in again|unauthori[sz]ed|unauthenticated/i,
  ],
  ["auth_required", /authentication[ _](failed|required|error)|token (has expired|.{0,9}revoked)/i],
  ["auth_required", /(invalid|incorrect|missing|no)[ _](x-)?api[ _-]key|api key (is )?not valid/i],
  ["upstream_throttled", /(rate|usage)[ _-]?limit|hit your .{0,30}limit|too many requests|quota/i],
  ["upstream_throttled", /overloaded|at capacity|experiencing high (demand|load)|no capacity/i],
  ["upstream_throttled", /resource.exhausted|credit balance|out of credits|insufficient balance/i],
  ["upstream_throttled", /reached (its|your) .{0,20}spend(ing)? limit|capacity (is )?unavailable/i],
  [
    "model_unavailable",
    /model.?not.?found|(unknown|invalid|unsupported) model|issue with the selected model/i,
  ],
  ["model_unavailable", /\bmodel\b.{0,80}(does not exist|is not (supported|available|found))/i],
];

/** The causes that go with each kind. */
export const CAUSE_WORDS: [FailureKind, FailureCause, RegExp][] = [
  ["upstream_throttled", "overloaded", /overloaded|at capacity|no capacity|MODEL_CAPACITY/i],
  ["upstream_throttled", "overloaded", /experiencing high (demand|load)|not your usage limit/i],
  ["upstream_throttled", "overloaded", /capacity (is )?unavailable/i],
  ["upstream_throttled", "billing", /credit balance|out of credits|spend(ing)? limit/i],
  ["upstream_throttled", "billing", /insufficient[ _](balance|credits|funds|quota)/i],
  // Google has the same first sentence for a limit that lifts within a minute.
  ["upstream_throttled", "billing", /Quota exceeded\. Check your plan|billing details.*openai/],
  ["model_unavailable", "billing", /ChatGPT account|not available (on|with) .{0,30}\bplan\b/i],
  ["provider_error", "context_full", /(prompt|input) is too long|context.length.exceeded/i],
  ["provider_error", "context_full", /(exceed|out of room)[^.]{0,60}context (window|limit)/i],
  ["provider_error", "context_full", /maximum context length|context (window )?is full/i],
  ["provider_error", "context_full", /token count.{0,30} exceeds the|exceeded model token limit/i],
  ["provider_error", "cli_too_old", /(unknown|unexpected) (option|argument)s?:? ['"]?--?\w/i],
  ["provider_error", "cli_too_old", /\bUnknown arguments?: \w|requires a newer version of/],
  ["provider_error", "cli_too_old", /version [\d.]+ or (newer|higher) is required|needs an update/],
];

/** A usage limit that leaves the account's other models free. */
export const MODEL_ONLY_WORDS =
  /your (opus|sonnet|fable) (weekly )?limit|switch to another model|(on|for) this model|, model: /i;
