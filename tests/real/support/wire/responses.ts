import { chat } from "./chat.ts";
import {
  type Content,
  type Message,
  plainText,
  type Schema,
  type Tool,
  type ToolCall,
  type WireFormat,
} from "./format.ts";

interface Body {
  model: string;
  stream?: boolean;
  instructions?: string;
  input: string | Item[];
  tools?: Offered[];
}

interface Item {
  type?: string;
  role?: string;
  content?: Content;
  arguments?: string;
  input?: string;
  output?: Content;
  tools?: Offered[];
}

interface Offered {
  type: string;
  name?: string;
  parameters?: Schema;
  /** Those of a namespace. */
  tools?: Offered[];
}

/** OpenAI Responses. */
export const responses: WireFormat<Body> = {
  name: "responses",
  path: /\/responses$/,

  read({ model, stream, instructions = "", input, tools = [] }) {
    const items: Item[] = typeof input === "string" ? [{ role: "user", content: input }] : input;
    const standing = items.filter(({ role }) => role === "system" || role === "developer");
    return {
      model,
      stream: stream === true,
      system: [instructions, ...standing.map((item) => plainText(item.content))].join("\n"),
      messages: items.flatMap(readItem),
      // In code mode, codex lists its tools in an input item.
      tools: [...tools, ...items.flatMap((item) => item.tools ?? [])].flatMap(readTool),
    };
  },

  write({ id, model, usage, text, call }) {
    const item = call ? callItem(id, call) : {
      type: "message",
      id: `msg_${id}`,
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text, annotations: [] }],
    };
    const response = { id: `resp_${id}`, object: "response", created_at: 0, model };
    const body = {
      ...response,
      status: "completed",
      output: [item],
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cached },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: usage.input + usage.output,
      },
    };
    const place = { output_index: 0, item_id: item.id };
    const progress = call ? [{ type: "response.output_item.added", ...place, item }] : [
      { type: "response.output_item.added", ...place, item: { ...item, content: [] } },
      { type: "response.output_text.delta", ...place, content_index: 0, delta: text },
    ];
    return {
      body,
      events: [
        { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
        ...progress,
        { type: "response.output_item.done", ...place, item },
        { type: "response.completed", response: body },
      ],
    };
  },

  error: chat.error,
};

function readItem(item: Item): Message[] {
  if (item.role === "user" || item.role === "assistant") {
    return [{ role: item.role, text: plainText(item.content) }];
  }
  if (item.type?.endsWith("_call")) {
    return [{ role: "call", text: item.arguments ?? item.input ?? "" }];
  }
  return item.type?.endsWith("_output") ? [{ role: "result", text: plainText(item.output) }] : [];
}

function readTool(tool: Offered): Tool[] {
  if (tool.type === "namespace") {
    return (tool.tools ?? []).flatMap(readTool).map((inner) => ({
      ...inner,
      namespace: tool.name,
    }));
  }
  const required = tool.parameters?.required ?? [];
  return [{ name: tool.name ?? tool.type, required, freeform: tool.type === "custom" }];
}

function callItem(id: string, { name, namespace, input }: ToolCall) {
  const item = { id: `fc_${id}`, call_id: `call_${id}`, status: "completed", name, namespace };
  return typeof input === "string"
    ? { ...item, type: "custom_tool_call", input }
    : { ...item, type: "function_call", arguments: JSON.stringify(input) };
}
