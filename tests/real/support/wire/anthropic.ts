import { type Content, type Message, plainText, type Schema, type WireFormat } from "./format.ts";

interface Body {
  model: string;
  stream?: boolean;
  system?: Content;
  messages: Entry[];
  tools?: { name: string; input_schema?: Schema }[];
}

interface Entry {
  role: "system" | "user" | "assistant";
  content: string | { type: string; text: string; input?: unknown; content?: Content }[];
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** Anthropic Messages. */
export const anthropic: WireFormat<Body> = {
  name: "anthropic",
  path: /\/messages$/,

  read: ({ model, stream, system, messages, tools = [] }) => ({
    model,
    stream: stream === true,
    system: [system, ...messages.filter(isSystem).map((m) => m.content)].map(plainText).join("\n"),
    messages: messages.flatMap(readMessage),
    tools: tools.map((tool) => ({ name: tool.name, required: tool.input_schema?.required ?? [] })),
  }),

  write({ id, model, usage, text, call }) {
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model };
    const input = {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: 0,
    };
    const output = { output_tokens: usage.output };
    const stop = { stop_reason: call ? "tool_use" : "end_turn", stop_sequence: null };
    const opening = call
      ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} }
      : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
      : { type: "text_delta", text };
    const content = [{ ...opening, ...call ? { input: call.input } : { text } }];
    return {
      body: { ...message, ...stop, content, usage: { ...input, ...output } },
      events: [
        // As in the real API, the output count is final only in `message_delta`.
        {
          type: "message_start",
          message: { ...message, content: [], usage: { ...input, output_tokens: 1 } },
        },
        { type: "content_block_start", index: 0, content_block: opening },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: stop, usage: output },
        { type: "message_stop" },
      ],
    };
  },

  error: (status, message) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  }),
};

function isSystem(message: Entry): boolean {
  return message.role === "system";
}

function readMessage({ role, content }: Entry): Message[] {
  if (role === "system") return [];
  if (typeof content === "string") return [{ role, text: content }];
  return content.flatMap((block): Message | [] => {
    if (block.type === "tool_use") return { role: "call", text: JSON.stringify(block.input) };
    if (block.type === "tool_result") return { role: "result", text: plainText(block.content) };
    return block.type === "text" ? { role, text: block.text } : [];
  });
}
