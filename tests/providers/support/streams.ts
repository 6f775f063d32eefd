/** For each CLI, the output of a turn that goes well, and other lines that it may print. */
export const SESSION = "0199aaaa-0000-7000-8000-000000000001";

export interface Streams {
  /** Its reply is "done". */
  turn: object[];
  others: object[];
  /** Fields that only a line that tells of success has. */
  success: Record<string, unknown>;
}

const input = { command: "ls", file_path: "a.txt" };
const anthropic = { input_tokens: 9, output_tokens: 2, cache_read_input_tokens: 1 };
const says = (...content: object[]) => ({
  type: "assistant",
  message: { id: "m1", model: "m", content, usage: anthropic },
});

const claude: Streams = {
  turn: [
    { type: "system", subtype: "init", session_id: SESSION, model: "m" },
    says({ type: "tool_use", id: "c1", name: "Bash", input }),
    { type: "user", message: { content: [{ tool_use_id: "c1", content: "a.txt" }] } },
    says({ type: "text", text: "done" }),
    { api_message_id: "m1", event: { type: "message_delta", usage: anthropic } },
    {
      type: "result",
      is_error: false,
      result: "done",
      usage: anthropic,
      modelUsage: { m: { contextWindow: 100 } },
      permission_denials: [{ tool_use_id: "c1" }],
    },
  ],
  others: [
    { type: "system", subtype: "api_retry", error: "authentication_failed", error_status: 401 },
    { type: "system", subtype: "retry", data: { attempt: 1, delayMs: 5 } },
    { type: "system", subtype: "permission_denied", tool_use_id: "c1" },
    { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 9 } },
    { type: "result", subtype: "success", is_error: true, result: "limit", errors: ["x"] },
  ],
  success: { type: "result", is_error: false },
};

const codex: Streams = {
  turn: [
    { type: "thread.started", thread_id: SESSION },
    { type: "item.started", item: { type: "command_execution", command: "sh -c 'ls'" } },
    { type: "item.completed", item: { type: "file_change", changes: [{ path: "a.txt" }] } },
    { type: "item.completed", item: { type: "agent_message", text: "done" } },
    { type: "turn.completed", usage: { input_tokens: 9, output_tokens: 2 } },
  ],
  others: [
    { type: "error", message: "Reconnecting... 1/5 (401 Unauthorized)" },
    { type: "turn.failed", error: { message: "usage limit; try again at 3:05 PM" } },
  ],
  success: { type: "turn.completed" },
};

const gemini: Streams = {
  turn: [
    { type: "init", session_id: SESSION },
    { type: "tool_use", tool_id: "c1", tool_name: "shell", parameters: input },
    { type: "tool_result", tool_id: "c1", error: { type: "policy_violation", message: "no" } },
    { type: "message", role: "assistant", content: "done" },
    { type: "result", status: "success", stats: { models: { m: { total_tokens: 9 } } } },
  ],
  others: [
    { type: "error", message: "Loop detected" },
    { type: "result", status: "error", error: { message: "429" } },
  ],
  success: { type: "result", status: "success" },
};

const copilot: Streams = {
  turn: [
    { type: "user.message" },
    { type: "tool.execution_start", data: { toolCallId: "c1", toolName: "sh", arguments: input } },
    { type: "tool.execution_complete", data: { toolCallId: "c1", error: { code: "denied" } } },
    { type: "assistant.message", data: { model: "m", content: "done" } },
    { type: "result", sessionId: SESSION, exitCode: 0 },
  ],
  others: [
    { type: "model.call_failure", data: { errorMessage: '{"message":"x"}', statusCode: 500 } },
    { type: "session.error", data: { message: "x", errorType: "quota", statusCode: 402 } },
    { type: "result", sessionId: SESSION, exitCode: 1 },
  ],
  success: { type: "result", exitCode: 0 },
};

const opencode: Streams = {
  turn: [
    { type: "step_start", sessionID: SESSION },
    { type: "tool_use", part: { tool: "bash", state: { input, error: "The user rejected it" } } },
    { type: "text", part: { text: "done" } },
    { type: "step_finish", part: { reason: "stop", cost: 1, tokens: { input: 9, output: 2 } } },
  ],
  others: [
    { type: "retry", retry: { message: "x" } },
    { type: "step_finish", part: { reason: "length" } },
    { type: "error", error: { name: "APIError", data: { message: "x", statusCode: 429 } } },
  ],
  success: { type: "step_finish", "part.reason": "stop" },
};

const agy: Streams = {
  turn: [
    { event: "init", conversation_id: SESSION, init: { model: "m" } },
    { event: "step_update", step_update: { step_index: 1, tool_name: "sh", usage: anthropic } },
    { event: "step_update", step_update: { step_type: "agent_response", text_delta: "done" } },
    { event: "result", result: { status: "SUCCESS", response: "done" } },
  ],
  others: [
    { event: "result", result: { status: "ERROR", error: {}, denied_actions: [{ action: "x" }] } },
  ],
  success: { event: "result", "result.status": "SUCCESS" },
};

const update = (update: object) => ({
  method: "session/update",
  params: { sessionId: SESSION, update },
});
const kimi: Streams = {
  turn: [
    { id: 0, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } },
    { id: 1, result: { sessionId: SESSION, modes: {} } },
    { id: 2, result: {} },
    update({ sessionUpdate: "tool_call", toolCallId: "c1", kind: "execute", rawInput: input }),
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "done" } }),
    { id: 3, result: { stopReason: "end_turn", usage: { inputTokens: 9, outputTokens: 2 } } },
  ].map((message) => ({ jsonrpc: "2.0", ...message })),
  others: [
    update({ sessionUpdate: "usage_update", used: 9, size: 99, cost: { amount: 1 } }),
    {
      jsonrpc: "2.0",
      id: 9,
      method: "session/request_permission",
      params: {
        toolCall: { toolCallId: "c2", kind: "edit", locations: [{ path: "a.txt" }] },
        options: [{ optionId: "yes", kind: "allow_once" }],
      },
    },
    { jsonrpc: "2.0", id: 3, result: { stopReason: "refusal" } },
    { jsonrpc: "2.0", id: 3, error: { code: -32603, message: "x", data: { details: "y" } } },
  ],
  success: { "result.stopReason": "end_turn" },
};

const done = [{ type: "text", text: "done" }];
const dsh: Streams = {
  turn: [
    { type: "session", id: SESSION },
    { type: "tool/call", data: { callId: "c1", name: "write", arguments: JSON.stringify(input) } },
    { type: "approval", data: { callId: "c1" } },
    { type: "assistant/message", data: { message: { content: done }, usage: { inputTokens: 9 } } },
    { type: "turn/end", data: { reason: { kind: "completed" } } },
    { type: "done", window: 99 },
  ],
  others: [
    { type: "llm/retry", data: { failure: { message: "x" } } },
    { type: "turn/end", data: { reason: { kind: "error", error: { code: "AUTH", status: 401 } } } },
    { type: "error", message: "x" },
  ],
  success: { type: "turn/end", "data.reason.kind": "completed" },
};

const hermes: Streams = {
  turn: [
    { type: "system", session_id: SESSION },
    { type: "tool_use", name: "terminal", tool_call_id: "c1", input },
    { type: "tool_result", tool_call_id: "c1", output: '{"error": "BLOCKED"}' },
    { type: "text", text: "done" },
    { type: "result", exit_code: 0, text: "done", tokens: { total: 11, input: 9, output: 2 } },
  ],
  others: [{ type: "result", exit_code: 1, error: "credentials or agent init failed" }],
  success: { type: "result", exit_code: 0 },
};

const ends = (stopReason: string) => ({
  type: "message_end",
  message: { role: "assistant", stopReason, content: done, usage: { totalTokens: 9, input: 9 } },
});
const pi: Streams = {
  turn: [
    { type: "response", command: "get_state", success: true, data: { sessionId: SESSION } },
    { type: "tool_execution_start", toolName: "bash", args: input },
    ends("stop"),
    { type: "agent_settled" },
  ],
  others: [
    { type: "response", command: "prompt", success: false, error: "x" },
    { type: "extension_ui_request", id: "q", title: "x", message: "{}" },
    { type: "auto_retry_start", errorMessage: "x" },
    ends("error"),
  ],
  success: { "message.role": "assistant", "message.stopReason": "stop" },
};

export const STREAMS: Record<string, Streams> = {
  ...{ claude, codex, gemini, copilot, opencode, agy, kimi, dsh, hermes, pi },
  qwen: claude,
  lmplayer: opencode,
};
