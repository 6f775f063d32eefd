import {
  type AnyMessage,
  client,
  type JsonRpcId,
  RequestError,
} from "npm:@agentclientprotocol/sdk@2.12.1";
import { exitFailure, failure } from "../../../../providers/adapter/failure.ts";
import type {
  Failure,
  FailureKind,
  Json,
  ProviderProcess,
} from "../../../../providers/contract.ts";
import { isObject, JsonReader } from "../../../json.ts";

/** What the client does with the agent's own messages. */
export interface Listener {
  update(params: Json): void;
  /** The answers to its requests, by method. */
  requests: Record<string, (params: Json) => object | Promise<object>>;
}

/** Ends a turn with a failure, from any step of it. */
export class TurnFailed extends Error {
  readonly event: Failure;

  constructor(event: Failure) {
    super(event.message);
    this.event = event;
  }
}

/** What an error means for one request, if that differs from what its words suggest. */
type KindOf = (code: number, text: string) => FailureKind | undefined;

/** Sends the agent a request and gives its answer. Throws `TurnFailed` if there is none. */
export type Request = (method: string, params: object, kindOf?: KindOf) => Promise<Json>;

export interface Connection {
  request: Request;
  notify(method: string, params: object): void;
  /** Aborts when the agent's output ends. */
  closed: AbortSignal;
}

const ID_REUSED = { code: -32600, message: "Two open requests have this id" };
const AUTH_REQUIRED = -32000;
export const RESOURCE_NOT_FOUND = -32002;
export const INVALID_PARAMS = -32602;

/** Speaks the protocol with a running agent, one request at a time. */
export function connect(program: ProviderProcess, listener: Listener): Connection {
  let awaited: JsonRpcId | undefined;
  /** The ids of the agent's requests that wait for an answer, and whether each has come again. */
  const unanswered = new Map<unknown, boolean>();
  const write = (message: AnyMessage): void => {
    if ("method" in message) {
      if ("id" in message) awaited = message.id;
    } else {
      // The answer to the first request would be taken for the second's.
      if (unanswered.get(message.id)) {
        message = { jsonrpc: "2.0", id: message.id, error: ID_REUSED };
      }
      unanswered.delete(message.id);
    }
    program.write(`${JSON.stringify(message)}\n`);
  };
  // The SDK prints an error on our terminal for an update of a kind that it doesn't know, and for
  // an answer that it didn't expect, so it is given neither.
  async function* read(): AsyncGenerator<AnyMessage> {
    for await (const line of program) {
      const message = line.value;
      if (line.string("method") === "session/update") listener.update(line.at("params"));
      else if (!isMessage(message)) continue;
      else if ("method" in message) {
        const id = line.at("id").value;
        const isReused = unanswered.has(id);
        if (id !== undefined) unanswered.set(id, isReused);
        if (!isReused) yield message;
      } else if (awaited !== undefined && (message.id === awaited || "error" in message)) {
        const id = awaited;
        awaited = undefined;
        yield { ...message, id };
      }
    }
  }
  const app = client({ name: "lmctl" });
  for (const [method, answer] of Object.entries(listener.requests)) {
    app.onRequest(method, (params) => new JsonReader(params), ({ params }) => answer(params));
  }
  const { agent, signal } = app.connect({
    readable: ReadableStream.from(read()),
    writable: new WritableStream({ write }),
  });
  return {
    closed: signal,
    // If the agent has exited, the request that is waiting reports it.
    notify: (method, params) => void agent.notify(method, params).catch(() => {}),
    async request(method, params, kindOf) {
      try {
        return new JsonReader(await agent.request(method, params));
      } catch (thrown) {
        if (thrown instanceof RequestError) throw new TurnFailed(refusal(thrown, kindOf));
        throw new TurnFailed(exitFailure("the agent", await program.finish()));
      }
    },
  };
}

/** An agent may print other JSON too. The SDK checks the rest of a message's shape. */
function isMessage(value: unknown): value is AnyMessage {
  return isObject(value) && value.jsonrpc === "2.0";
}

function refusal({ code, message, data }: RequestError, kindOf?: KindOf): Failure {
  // For an "Internal error", the cause is in the data.
  const cause = new JsonReader(data);
  const details = cause.string() ?? cause.string("details") ?? cause.string("message") ?? "";
  const text = message.includes(details) ? message : `${message}: ${details}`;
  return failure(text, { kind: code === AUTH_REQUIRED ? "auth_required" : kindOf?.(code, text) });
}
