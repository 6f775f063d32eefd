/**
 * What each CLI says when a turn fails, and what lmctl makes of it: the kind, then the cause, then
 * `reset` if it names a reset time and `model` if it binds one model only.
 */
const AUTH = "auth_required";
const LIMIT = "upstream_throttled usage_limit";
const OVERLOADED = "upstream_throttled overloaded";
const BILLING = "upstream_throttled billing";
const NO_MODEL = "model_unavailable";
const NO_SESSION = "session_not_found";
const FULL = "provider_error context_full";
const TOO_OLD = "provider_error cli_too_old";
const OTHER = "provider_error";

const GOOGLE_QUOTA = "[API Error: You exceeded your current quota, please check your plan and " +
  "billing details.\n* Quota exceeded for metric: generate_content_free_tier_requests";

export const KNOWN_FAILURES: Record<string, [message: string, meaning: string][]> = {
  "claude": [
    ["Not logged in · Please run /login", AUTH],
    ["You've hit your 5-hour limit · resets 9:51pm (UTC)", `${LIMIT} reset`],
    ["You've hit your Opus limit · resets 8:17am (UTC)", `${LIMIT} reset model`],
    ["You've hit your monthly spend limit", BILLING],
    ["Credit balance is too low", BILLING],
    [
      "Claude Code can't use your Claude subscription, usually because your plan has ended or a " +
      "payment is past due · Pay or renew at https://claude.ai/settings/billing",
      BILLING,
    ],
    ["API Error: 529 Overloaded", OVERLOADED],
    ["API Error: Server is temporarily limiting requests (not your usage limit)", OVERLOADED],
    ["Prompt is too long · the request is ~1000001 tokens (limit 1000000)", FULL],
    ["There's an issue with the selected model (nope).", NO_MODEL],
    ["No conversation found with session ID: 401e", NO_SESSION],
    ["error: unknown option '--include-partial-messages'", TOO_OLD],
  ],
  "codex": [
    ["unexpected status 401 Unauthorized: no, url: http://127.0.0.1:4290/v1/responses", AUTH],
    ["exceeded retry limit, last status: 429", LIMIT],
    ["You’ve hit your usage limit.", LIMIT],
    [
      "You’ve hit your usage limit. Upgrade to Plus to continue using Codex, or try again at 8:17 AM.",
      `${LIMIT} reset`,
    ],
    [
      "You’ve hit your usage limit for gpt-6-sol. Switch to another model now, or try again at 8:17 AM.",
      `${LIMIT} reset model`,
    ],
    ["We’re currently experiencing high demand, which may cause temporary errors.", OVERLOADED],
    ["Selected model is at capacity. Please try a different model.", OVERLOADED],
    ["You hit your spend cap set in your workspace. Increase your spend cap to continue.", BILLING],
    ["Your workspace is out of credits. Add credits to continue.", BILLING],
    ["Quota exceeded. Check your plan and billing details.", BILLING],
    [
      "To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.",
      BILLING,
    ],
    [
      "The 'gpt-9' model is not supported when using Codex with a ChatGPT account.",
      `${NO_MODEL} billing`,
    ],
    ["Codex ran out of room in the model's context window. Start a new thread.", FULL],
    ["thread/resume failed: no rollout found for thread id 0199 (code -32600)", NO_SESSION],
    ["error: unexpected argument '--no-daemon' found", TOO_OLD],
    ["The 'gpt-6.3-astra' model requires a newer version of Codex.", TOO_OLD],
    ["unexpected status 500 Internal Server Error", OTHER],
    ["unexpected status 403 Forbidden: not available in your region", OTHER],
  ],
  "gemini": [
    ['[API Error: {"code":400,"message":"API key expired. Please renew the API key."}]', AUTH],
    ["Error authenticating: IneligibleTierError: This client is no longer supported.", AUTH],
    [`${GOOGLE_QUOTA}, limit: 0, model: gemini-2.5-pro\nPlease retry in 20.5s.]`, BILLING],
    [
      `${GOOGLE_QUOTA}, limit: 50, model: gemini-2.5-pro\nPlease retry in 20.5s.]`,
      `${LIMIT} reset model`,
    ],
    [
      "You have exhausted your capacity on this model. Your quota will reset after 2h3m4s.",
      `${LIMIT} reset model`,
    ],
    ["No capacity available for model gemini-2.5-pro on the server", OVERLOADED],
    ["The input token count (1200000) exceeds the maximum number of tokens allowed", FULL],
    ["It stopped without a reply, as it does when its context is full", FULL],
    ["ModelNotFoundError: x", NO_MODEL],
    ["Unknown arguments: skip-trust, skipTrust", TOO_OLD],
  ],
  "copilot": [
    [
      "You've reached your weekly rate limit. Please wait for your limit to reset on April 20, " +
      "2027 at 2:00 AM or switch to auto model to continue.",
      `${LIMIT} reset`,
    ],
    ["402 Payment required", BILLING],
  ],
  "opencode": [
    ['{"name":"APIError","statusCode":401}', AUTH],
    ["Error: Session not found", NO_SESSION],
    ["Insufficient balance. Manage your billing here", BILLING],
  ],
  "qwen": [
    ["[API Error: 401 bad key]", AUTH],
    ["[API Error: 404 gone]", NO_MODEL],
    ["No saved session found with ID 1", NO_SESSION],
    ["[API Error: 400 This model's maximum context length is 131072 tokens.]", FULL],
  ],
  "kimi": [["400 Invalid request: Your request exceeded model token limit: 262144", FULL]],
  "dsh": [["Insufficient Balance", BILLING]],
  "agy": [["authentication failed or timed out", AUTH]],
  "pi": [
    ["401: nope", AUTH],
    ["No API key found for mock.", AUTH],
    ["You have hit your ChatGPT usage limit (plus plan). Try again in ~143 min.", `${LIMIT} reset`],
    ['429: {"error":{"code":"insufficient_quota"}}', BILLING],
  ],
  "any CLI": [
    ["TypeError at main.js:401:12", OTHER],
    ["wrote 429 bytes, then lost 127.0.0.1:404", OTHER],
    ["It broke. Try again in 20s", OTHER],
    ["", OTHER],
  ],
};
