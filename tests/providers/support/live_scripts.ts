/**
 * A good session in each live protocol. A step is a line that the program prints, or the name of
 * something that lmctl or the person does. In a line, `"$WORD"` stands for the id of the first
 * message to the program that has that word. The grant covers `make`, and no other command.
 */
import claude from "../../../providers/claude.ts";
import codex from "../../../providers/codex.ts";
import pi from "../../../providers/pi.ts";
import { PERMISSION_TITLE } from "../../../providers/pi/invocation.ts";
import { openAcpSession } from "../../../team/programs/process/acp/turn.ts";
import type { Json } from "../../../providers/contract.ts";

export type Action = "turn" | "steer" | "interrupt" | "allow" | "deny" | "allow unknown";
export type Step = Action | object;

export interface Protocol {
  open(settings, host);
  opening: Step[];
  /** Turn `n`: one call is approved, one is denied, and steering is taken if there can be any. */
  turn(n: number, succeeds: boolean): Step[];
  /** The id of a line that asks for permission. */
  asks(line: Json): Json | undefined;
  /** The id of the request that a message to the program says yes to. */
  grants(message: Json): Json | undefined;
  /** Whether the lines of a turn tell of its success, given the previous turn's and what it was sent. */
  succeeded(lines: Json[], context: { previous: Json[]; sent: Json[] }): boolean;
}

const is = (line: Json, fields: object) =>
  Object.entries(fields).every(([path, value]) => line.at(path).value === value);

const claudeProtocol: Protocol = {
  open: claude.live.open,
  opening: [{ type: "control_response", response: { response: { cancelled: [] } } }],
  turn(n, succeeds) {
    const life = (word, state) => ({ type: "command_lifecycle", command_uuid: `$${word}`, state });
    const usage = { input_tokens: 9, cache_read_input_tokens: 5, output_tokens: 1 };
    const says = (id, block) => ({
      type: "assistant",
      message: { id: `${id}${n}`, model: "m", content: [block], usage },
    });
    const call = (id, action) => {
      const [input, tool_use_id] = [{ command: `rm ${id}${n}` }, `call-${id}${n}`];
      const request = { subtype: "can_use_tool", tool_name: "Bash", input, tool_use_id };
      const result = { type: "tool_result", tool_use_id, content: "out", is_error: id === "b" };
      return [
        says(id, { type: "tool_use", id: tool_use_id, name: "Bash", input }),
        { type: "control_request", request_id: `${id}${n}`, request },
        action,
        { type: "user", message: { content: [result] } },
      ];
    };
    const used = { inputTokens: 27, outputTokens: 8, cacheReadInputTokens: 15, costUSD: 0.5 };
    return [
      "turn",
      life(`message${n}`, "queued"),
      life(`message${n}`, "started"),
      { type: "system", subtype: "init", session_id: "s", model: "m" },
      ...call("a", "allow"),
      "steer",
      ...call("b", "deny"),
      { type: "control_cancel_request", request_id: `b${n}` },
      { type: "control_request", request_id: `c${n}`, request: { subtype: "hook_callback" } },
      life(`steering${n}`, "started"),
      says("c", { type: "text", text: "done" }),
      {
        type: "stream_event",
        api_message_id: `c${n}`,
        event: { type: "message_delta", usage: { output_tokens: 6 } },
      },
      {
        type: "result",
        is_error: !succeeds,
        result: "done",
        model_usage_since_last_result: { m: used },
      },
      life(`message${n}`, "completed"),
    ];
  },
  asks: (line) =>
    is(line, { "request.subtype": "can_use_tool" }) ? line.at("request_id") : undefined,
  grants: (message) =>
    is(message, { "response.response.behavior": "allow" })
      ? message.at("response.request_id")
      : undefined,
  succeeded: (lines) => lines.some((line) => is(line, { type: "result", is_error: false })),
};

const codexProtocol: Protocol = {
  open: codex.live.open,
  opening: [
    { id: "$initialize", result: { userAgent: "lmctl/0.177.3" } },
    { id: "$thread/start", result: { thread: { id: "t" }, model: "m" } },
  ],
  turn(n, succeeds) {
    const note = (method, params) => ({
      method,
      params: { threadId: "t", turnId: `turn${n}`, ...params },
    });
    const call = (k, command, ...actions) => {
      const [id, item] = [10 * n + k, { type: "commandExecution", id: `call${k}`, command }];
      return [
        note("item/started", { item }),
        { id, ...note("item/commandExecution/requestApproval", { command }) },
        ...actions,
        note("serverRequest/resolved", { requestId: id }),
        note("item/completed", { item: { ...item, exitCode: 0, aggregatedOutput: "out" } }),
      ];
    };
    const tokens = (k) => ({ inputTokens: 9 * k, cachedInputTokens: 5 * k, outputTokens: k });
    const used = (k) =>
      note("thread/tokenUsage/updated", { tokenUsage: { total: tokens(k), last: tokens(1) } });
    const patch = { type: "fileChange", id: "patch", changes: [{ path: `/elsewhere/${n}` }] };
    const status = { id: "$mcpServerStatus", result: { data: [{ runtimeStatus: "connected" }] } };
    const reply = { type: "agentMessage", id: "reply", text: "done" };
    return [
      "turn",
      ...n > 1 ? [status] : [],
      { id: `$message${n}`, result: { turn: { id: `turn${n}` } } },
      note("turn/started", { turn: { id: `turn${n}` } }),
      ...call(0, `rm a${n}`, "allow"),
      used(2 * n - 1),
      "steer",
      note("item/started", { item: patch }),
      { id: 10 * n + 1, ...note("item/fileChange/requestApproval", { itemId: "patch" }) },
      "deny",
      ...call(2, "make"),
      note("item/started", { item: { type: "userMessage", clientId: `steering${n}` } }),
      note("item/started", { item: reply }),
      note("item/completed", { item: reply }),
      used(2 * n),
      note("turn/completed", {
        turn: { id: `turn${n}`, status: succeeds ? "completed" : "failed" },
      }),
    ];
  },
  asks: (line) => line.string("method")?.endsWith("/requestApproval") ? line.at("id") : undefined,
  grants: (message) => is(message, { "result.decision": "accept" }) ? message.at("id") : undefined,
  succeeded(lines, { previous }) {
    const isEnd = (line) => is(line, { "method": "turn/completed", "params.threadId": "t" });
    const idOf = (line) => line.string("params.turn.id");
    // The end of the previous turn says nothing of this one, if it is clear which that was.
    const ended = new Set(previous.filter(isEnd).map(idOf));
    const isStale = (line) => ended.size === 1 && idOf(line) && ended.has(idOf(line));
    return lines.some((line) =>
      isEnd(line) && is(line, { "params.turn.status": "completed" }) && !isStale(line)
    );
  },
};

const piProtocol: Protocol = {
  open: pi.live.open,
  opening: [],
  turn(n, succeeds) {
    const usage = { input: 9, cacheRead: 5, output: 1, totalTokens: 15, cost: { total: 0.5 } };
    const ends = (role, text, more = {}) => ({
      type: "message_end",
      message: { role, content: [{ type: "text", text }], ...more },
    });
    const call = (id, command, ...actions) => [
      ends("assistant", "", { stopReason: "toolUse", usage }),
      { type: "tool_execution_start", toolName: "bash", args: { command } },
      {
        type: "extension_ui_request",
        id: `${id}${n}`,
        title: PERMISSION_TITLE,
        message: JSON.stringify({ tool: "bash", command }),
      },
      ...actions,
      { type: "tool_execution_end", toolName: "bash", isError: id === "b" },
    ];
    return [
      "turn",
      { type: "response", command: "get_state", success: true, data: { sessionId: "s" } },
      { type: "response", command: "prompt", success: true, data: { disposition: "started" } },
      { type: "agent_start" },
      ends("user", `message${n}`),
      ...call("a", `rm a${n}`, "allow"),
      "steer",
      ...call("b", `rm b${n}`, "deny"),
      ...call("c", "make"),
      ends("user", `steering${n}`),
      ends("assistant", "done", { stopReason: succeeds ? "stop" : "error", usage }),
      { type: "agent_settled" },
    ];
  },
  asks: (line) => is(line, { type: "extension_ui_request" }) ? line.at("id") : undefined,
  grants: (message) => is(message, { confirmed: true }) ? message.at("id") : undefined,
  succeeded: (lines) =>
    lines.some((line) => is(line, { "message.role": "assistant", "message.stopReason": "stop" })) &&
    lines.some((line) => is(line, { type: "agent_settled" })),
};

/** A `configured` agent applies the grant itself, and like copilot and qwen stops at a denial. */
const acpProtocol = (configured: boolean): Protocol => ({
  open: (settings, host) =>
    openAcpSession({ host, settings, agent: { args: [], configured, stopsAtDenial: configured } }),
  opening: [{
    jsonrpc: "2.0",
    id: "$initialize",
    result: { protocolVersion: 1, agentCapabilities: { loadSession: true } },
  }],
  turn(n, succeeds) {
    const answer = (word, result) => ({ jsonrpc: "2.0", id: `$${word}`, result });
    const update = (sessionUpdate, fields) => ({
      jsonrpc: "2.0",
      method: "session/update",
      params: { sessionId: "s", update: { sessionUpdate, ...fields } },
    });
    const options = ["allow_always", "allow_once", "reject_once"]
      .map((kind) => ({ kind, optionId: kind }));
    const call = (k, command, ...actions) => {
      const toolCall = { toolCallId: command, kind: "execute", rawInput: { command } };
      const params = { sessionId: "s", toolCall, options };
      return [
        update("tool_call", toolCall),
        { jsonrpc: "2.0", id: 10 * n + k, method: "session/request_permission", params },
        ...actions,
        update("tool_call_update", { toolCallId: command, status: "completed" }),
      ];
    };
    const usage = { inputTokens: 9, outputTokens: 1, thoughtTokens: 2, totalTokens: 17 };
    return [
      "turn",
      ...n === 1 ? [answer("session/new", { sessionId: "s" })] : [],
      ...call(0, `rm a${n}`, "allow"),
      update("usage_update", { used: 9, size: 99, cost: { amount: n, currency: "USD" } }),
      ...call(1, `rm b${n}`, "deny"),
      ...configured ? [answer(`message${n}`, { stopReason: "end_turn", usage })] : call(2, "make"),
      update("agent_message_chunk", { content: { type: "text", text: "done" } }),
      answer(configured ? `reason${n}` : `message${n}`, {
        stopReason: succeeds ? "end_turn" : "refusal",
        usage,
      }),
    ];
  },
  asks: (line) =>
    is(line, { jsonrpc: "2.0", method: "session/request_permission" }) ? line.at("id") : undefined,
  grants: (message) =>
    message.string("result.outcome.optionId")?.startsWith("allow") ? message.at("id") : undefined,
  succeeded(lines, { sent }) {
    const prompt = sent.findLast((message) => is(message, { method: "session/prompt" }));
    const end = { "id": prompt?.at("id").value, "result.stopReason": "end_turn" };
    return prompt !== undefined && lines.some((line) => is(line, end));
  },
});

export const PROTOCOLS: Record<string, Protocol> = {
  "claude's stream-json": claudeProtocol,
  "codex's app-server": codexProtocol,
  "pi's RPC": piProtocol,
  "ACP": acpProtocol(false),
  "ACP with an agent that stops at a denial": acpProtocol(true),
};
