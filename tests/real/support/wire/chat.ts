import { type Content, type Message, plainText, type Schema, type WireFormat } from "./format.ts";

interface Body {
  model: string;
  stream?: boolean;
  messages: Entry[];
  tools?: ({ function: Offered } | { custom: Offered })[] | null;
}

interface Entry {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content?: Content;
  tool_calls?: { function: { arguments: string } }[];
}

interface Offered {
  name: string;
  parameters?: Schema;
}

const ERROR_CODES: Record<number, string> = {
  401: "invalid_api_key",
  404: "model_not_found",
  429: "rate_limit_exceeded",
};

/** OpenAI Chat Completions. */
export const chat: WireFormat<Body> = {
  name: "chat",
  path: /\/chat\/completions$/,

  read: ({ model, stream, messages, tools }) => ({
    model,
    stream: stream === true,
    system: messages.filter(isSystem).map((message) => plainText(message.content)).join("\n"),
    messages: messages.flatMap(readMessage),
    tools: (tools ?? []).map((tool) => "function" in tool ? tool.function : tool.custom).map((
      tool,
    ) => ({
      name: tool.name,
      required: tool.parameters?.required ?? [],
    })),
  }),

  write({ id, model, usage, text, call }) {
    const message: Record<string, unknown> = { role: "assistant", content: call ? null : text };
    if (call) {
      const invoked = { name: call.name, arguments: JSON.stringify(call.input) };
      message.tool_calls = [{ index: 0, id: `call_${id}`, type: "function", function: invoked }];
    }
    const finish = { index: 0, finish_reason: call ? "tool_calls" : "stop" };
    const counts = {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    const completion = { id: `chatcmpl-${id}`, object: "chat.completion", created: 1, model };
    const chunk = { ...completion, object: "chat.completion.chunk" };
    return {
      body: { ...completion, choices: [{ ...finish, message }], usage: counts },
      events: [
        { ...chunk, choices: [{ index: 0, finish_reason: null, delta: message }] },
        { ...chunk, choices: [{ ...finish, delta: {} }], usage: counts },
        "[DONE]",
      ],
    };
  },

  error: (status, message) => ({
    error: { message, type: "api_error", param: null, code: ERROR_CODES[status] ?? null },
  }),
};

function isSystem(message: Entry): boolean {
  return message.role === "system" || message.role === "developer";
}

function readMessage({ role, content, tool_calls }: Entry): Message[] {
  if (role === "system" || role === "developer") return [];
  if (tool_calls?.length) {
    return tool_calls.map((call) => ({ role: "call", text: call.function.arguments }));
  }
  return [{ role: role === "tool" ? "result" : role, text: plainText(content) }];
}
