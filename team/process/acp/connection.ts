import { exitFailure, type Failure, failure } from "../../../providers/adapter/failure.ts";
import type {
  FailureKind,
  Json,
  Line,
  ProviderEvent,
  ProviderProcess,
} from "../../../providers/contract.ts";

/** Steps that yield events on their way to a value. */
export type Exchange<T> = AsyncGenerator<ProviderEvent, T>;

/** What the client does with the agent's own messages. */
export interface Listener {
  update(params: Json): Iterable<ProviderEvent>;
  /** Gives the `outcome` of a permission request. */
  permit(params: Json): Generator<ProviderEvent, object>;
}

/** Ends a turn from any depth of the exchange. */
export class TurnFailed extends Error {
  readonly event: Failure;

  constructor(event: Failure) {
    super(event.message);
    this.event = event;
  }
}

/** What an error means for one request, if that differs from what its words suggest. */
type KindOf = (code: number, text: string) => FailureKind | undefined;

const AUTH_REQUIRED = -32000;
const METHOD_NOT_FOUND = -32601;
export const RESOURCE_NOT_FOUND = -32002;
export const INVALID_PARAMS = -32602;

/** JSON-RPC with an agent, one request at a time. */
export class Connection {
  readonly #agent: ProviderProcess;
  readonly #lines: AsyncIterator<Line>;
  readonly #listener: Listener;
  #lastId = 0;

  constructor(agent: ProviderProcess, listener: Listener) {
    this.#agent = agent;
    this.#lines = agent[Symbol.asyncIterator]();
    this.#listener = listener;
  }

  /** Serves the agent until it answers. */
  async *request(
    method: string,
    params: object,
    kindOf?: KindOf,
  ): Exchange<Json> {
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    for (let next = await this.#lines.next(); !next.done; next = await this.#lines.next()) {
      const message = next.value;
      if (message.string("method") !== undefined) yield* this.#serve(message);
      else if (message.number("error.code") !== undefined) {
        throw refusal(message.at("error"), kindOf);
      } else if (message.number("id") === id && message.string("jsonrpc")) {
        return message.at("result");
      }
    }
    throw new TurnFailed(exitFailure("the agent", await this.#agent.finish()));
  }

  *#serve(message: Json): Generator<ProviderEvent> {
    const [id, method] = [message.at("id").value, message.string("method")];
    if (id === undefined) {
      if (method === "session/update") yield* this.#listener.update(message.at("params"));
    } else if (method === "session/request_permission") {
      this.#send({ id, result: { outcome: yield* this.#listener.permit(message.at("params")) } });
    } else {
      this.#send({ id, error: { code: METHOD_NOT_FOUND, message: "Method not found" } });
    }
  }

  #send(message: object): void {
    this.#agent.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}

function refusal(error: Json, kindOf?: KindOf): TurnFailed {
  const code = error.number("code") ?? 0;
  const message = error.string("message") ?? `error ${code}`;
  // For an "Internal error", the cause is in the data.
  const details = error.string("data") ?? error.string("data.details") ??
    error.string("data.message") ?? "";
  const text = message.includes(details) ? message : `${message}: ${details}`;
  const kind = code === AUTH_REQUIRED ? "auth_required" : kindOf?.(code, text);
  return new TurnFailed(failure(text, { kind }));
}
