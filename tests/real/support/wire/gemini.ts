import { type Message, plainText, type Schema, type WireFormat } from "./format.ts";

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: { role: string; parts: Part[] }[];
  tools?: {
    functionDeclarations?: { name: string; parametersJsonSchema?: Schema; parameters?: Schema }[];
  }[];
}

interface Part {
  text?: string;
  functionCall?: { args: unknown };
  functionResponse?: { response: { output?: string } };
}

const STATUS_NAMES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
};

/** Gemini's generateContent, which has the model and the choice of streaming in its path. */
export const gemini: WireFormat<Body> = {
  name: "gemini",
  path: /:(streamG|g)enerateContent$/,

  read: ({ systemInstruction, contents, tools = [] }, { pathname }) => ({
    model: pathname.slice(pathname.lastIndexOf("/") + 1, pathname.lastIndexOf(":")),
    stream: pathname.includes(":stream"),
    system: plainText(systemInstruction?.parts),
    messages: contents.flatMap(({ role, parts }) => parts.flatMap((part) => readPart(role, part))),
    tools: tools.flatMap((group) => group.functionDeclarations ?? []).map((tool) => ({
      name: tool.name,
      required: (tool.parametersJsonSchema ?? tool.parameters)?.required ?? [],
    })),
  }),

  write({ id, model, usage, text, call }) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
    const body = {
      responseId: id,
      modelVersion: model,
      candidates: [{ index: 0, finishReason: "STOP", content: { role: "model", parts: [part] } }],
      usageMetadata: {
        promptTokenCount: usage.input,
        cachedContentTokenCount: usage.cached,
        candidatesTokenCount: usage.output,
        totalTokenCount: usage.input + usage.output,
      },
    };
    return { body, events: [body] };
  },

  error: (code, message) => ({
    error: { code, message, status: STATUS_NAMES[code] ?? "INTERNAL" },
  }),
};

function readPart(role: string, { text, functionCall, functionResponse }: Part): Message[] {
  if (functionCall) return [{ role: "call", text: JSON.stringify(functionCall.args) }];
  if (functionResponse) {
    const { response } = functionResponse;
    return [{ role: "result", text: response.output ?? JSON.stringify(response) }];
  }
  return text === undefined ? [] : [{ role: role === "model" ? "assistant" : "user", text }];
}
