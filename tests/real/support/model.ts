/** A model API on 127.0.0.1 that does as a test says, for running real CLIs offline. */
import { type Step, toolCall } from "./script.ts";
import { anthropic } from "./wire/anthropic.ts";
import { chat } from "./wire/chat.ts";
import type { Conversation, Message, Tokens, WireFormat } from "./wire/format.ts";
import { gemini } from "./wire/gemini.ts";
import { responses } from "./wire/responses.ts";

/** A request that the model received. */
export interface Received extends Conversation {
  api: WireFormat["name"];
  /** The JSON as it was sent. */
  body: unknown;
  /** The base64 data of the images in it, oldest first. */
  images: string[];
  /** The cue of the script that answered it. */
  cue?: string;
  /** Whether it offered no tools, as a CLI's request for a title or a summary doesn't. */
  side: boolean;
  /** What the answer reported. An HTTP error reports nothing. */
  usage?: Tokens;
}

const FORMATS: WireFormat[] = [anthropic, responses, chat, gemini];
const CUE = /cue-\d+-end/g;

/**
 * A turn follows the script whose cue is in its message, and is answered "ok" if there is none.
 * To script a teammate, put its cue in the text that the caller's script sends:
 *
 * ```ts ignore
 * const coder = model.script({ shell: "touch done" }, { reply: "made it" });
 * const lead = model.script(delegate("Coder", coder));
 * ```
 */
export class ScriptedModel implements AsyncDisposable {
  readonly requests: Received[] = [];
  /** What applies to every answer, with or without a script, where its step doesn't say. */
  defaults: Step = {};
  /** If set, a request with any other bearer token gets a 401. */
  onlyKey?: string;
  readonly #scripts = new Map<string, Step[]>();
  readonly #failures = new Map<Step, number>();
  readonly #closing = Promise.withResolvers<void>();
  readonly #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => this.#serve(request),
  );
  readonly origin = `http://127.0.0.1:${this.#server.addr.port}`;

  /**
   * Gives the cue for a turn that takes these steps, one for each request. If the last step calls
   * a tool, the turn then replies with that tool's result.
   */
  script(...steps: Step[]): string {
    const cue = `cue-${this.#scripts.size + 1}-end`;
    this.#scripts.set(cue, steps);
    return cue;
  }

  /** The requests that followed a script, oldest first. Throws if its cue never arrived. */
  received(cue: string): Received[] {
    const requests = this.requests.filter((request) => request.cue === cue);
    if (requests.length === 0) throw new Error(`The model never received ${cue}`);
    return requests;
  }

  /** What the tools that a script called gave back, in order. */
  results(cue: string): string[] {
    return this.#currentTurn(this.received(cue).at(-1)!.messages).results;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.resolve();
    await this.#server.shutdown();
  }

  async #serve(request: Request): Promise<Response> {
    const url = new URL(request.url);
    if (/count_?tokens$/i.test(url.pathname)) {
      return Response.json({ input_tokens: 100, totalTokens: 100 });
    }
    const format = FORMATS.find(({ path }) => path.test(url.pathname));
    if (!format || request.method !== "POST") return new Response(null, { status: 404 });

    const body = await request.json();
    if (this.onlyKey && request.headers.get("authorization") !== `Bearer ${this.onlyKey}`) {
      return Response.json(format.error(401, "Incorrect API key provided"), { status: 401 });
    }
    const conversation = format.read(body, url);
    const side = conversation.tools.length === 0;
    const { cue, results } = this.#currentTurn(side ? [] : conversation.messages);
    const received: Received = {
      ...conversation,
      api: format.name,
      body,
      images: imagesIn(body),
      cue,
      side,
    };
    this.requests.push(received);

    const own = cue ? this.#scripts.get(cue)?.[results.length] : undefined;
    const step = { ...this.defaults, reply: results.at(-1) || this.defaults.reply || "ok", ...own };
    await Promise.race([step.wait?.(), this.#closing.promise]);
    if (step.status && this.#failsAgain(own ?? this.defaults)) {
      const error = step.body ?? format.error(step.status, `scripted status ${step.status}`);
      return Response.json(error, { status: step.status, headers: step.headers });
    }
    const usage = { input: 100, cached: 0, output: 10, ...step.usage };
    return answer(format, Object.assign(received, { usage }), step);
  }

  /** CLIs add user messages of their own after the prompt, so look back to the last reply. */
  #currentTurn(messages: Message[]): { cue?: string; results: string[] } {
    const results: string[] = [];
    for (const { role, text } of messages.toReversed()) {
      if (role === "assistant" && text) break;
      if (role === "result") results.unshift(text);
      const cue = role === "user" && text.match(CUE)?.at(-1);
      if (cue) return { cue, results };
    }
    return { results: [] };
  }

  #failsAgain(step: Step): boolean {
    const count = (this.#failures.get(step) ?? 0) + 1;
    this.#failures.set(step, count);
    return count <= (step.times ?? Infinity);
  }
}

/** The APIs put an image in a `data:` URL, or in a `data` field beside its media type. */
function imagesIn(value: unknown): string[] {
  if (typeof value === "string") return value.match(/^data:image\/\w+;base64,(.*)/)?.slice(1) ?? [];
  if (typeof value !== "object" || value === null) return [];
  const fields = new Map(Object.entries(value));
  const isImage = /^image\//.test(fields.get("media_type") ?? fields.get("mimeType") ?? "");
  return isImage ? [fields.get("data")] : Object.values(value).flatMap(imagesIn);
}

function answer(
  format: WireFormat,
  request: Received & { usage: Tokens },
  step: Step & { reply: string },
): Response {
  let content;
  try {
    content = { text: step.reply, call: toolCall(step, request.tools) };
  } catch (error) {
    content = {
      text: `Cannot follow the script: ${error instanceof Error ? error.message : error}`,
    };
  }
  const { body, events } = format.write({
    id: crypto.randomUUID().replaceAll("-", ""),
    model: step.model ?? request.model,
    usage: request.usage,
    ...content,
  });
  if (!request.stream) return Response.json(body, { headers: step.headers });
  const frames = events.map((event) => {
    if (typeof event === "string") return `data: ${event}\n\n`;
    return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  });
  const headers = { "content-type": "text/event-stream", ...step.headers };
  return new Response(frames.join(""), { headers });
}
