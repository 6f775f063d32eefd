/** What the scripted model needs from a vendor's API. */
export interface WireFormat<Body = unknown> {
  name: "anthropic" | "responses" | "chat" | "gemini";
  /** The request paths that speak it. */
  path: RegExp;
  read(body: Body, url: URL): Conversation;
  /** The answer as one JSON body, and as the events of a stream. */
  write(answer: Answer): { body: unknown; events: (object | string)[] };
  error(status: number, message: string): unknown;
}

/** A request, the same for all formats. */
export interface Conversation {
  model: string;
  stream: boolean;
  /** The system prompt, with any developer messages. */
  system: string;
  messages: Message[];
  tools: Tool[];
}

/** `call` is the model's use of a tool, and `result` is what came back. */
export interface Message {
  role: "user" | "assistant" | "call" | "result";
  text: string;
}

export interface Tool {
  name: string;
  namespace?: string;
  /** The names of the arguments that it can't do without. */
  required: string[];
  /** Whether it takes source text instead of JSON arguments. */
  freeform?: boolean;
}

export interface ToolCall {
  name: string;
  namespace?: string;
  /** Text for a freeform tool. */
  input: Record<string, unknown> | string;
}

export interface Answer {
  /** Unique among this server's answers. */
  id: string;
  model: string;
  usage: Tokens;
  text: string;
  /** When set, it is the whole answer. */
  call?: ToolCall;
}

/** `input` includes `cached`. */
export interface Tokens {
  input: number;
  cached: number;
  output: number;
}

export type Content = string | { text?: string }[] | null;

/** The JSON schema of a tool's arguments. */
export interface Schema {
  required?: string[];
}

/** The text of content that is either a string or a list of parts. */
export function plainText(content?: Content): string {
  if (typeof content === "string") return content;
  return (content ?? []).flatMap((part) => part.text ?? []).join("\n");
}
