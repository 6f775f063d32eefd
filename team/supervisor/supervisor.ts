import { LmctlError } from "../error.ts";
import { TURN_VARIABLE } from "../turn_variable.ts";
import { JsonConnection } from "./json_connection.ts";

const HOSTNAME = "127.0.0.1";
const GREETING_CHARS = 1024;

/** One turn's way in. Disposing of it ends the token and its connections. */
export interface TurnToken extends Disposable {
  /** The value for `LMCTL_TURN`. */
  address: string;
}

/** Listens on loopback for the calls that members make, and knows each turn by its token. */
export class Supervisor {
  readonly #servers = new Map<string, (wire: JsonConnection) => Promise<void>>();
  readonly #wires = new Map<JsonConnection, string | undefined>();
  #listener?: Deno.TcpListener;

  /** Gives a turn a token. `serve` gets each connection that shows it. */
  open(serve: (wire: JsonConnection) => Promise<void>): TurnToken {
    const token = crypto.randomUUID();
    const { port } = this.#listen().addr;
    this.#servers.set(token, serve);
    return {
      address: `${HOSTNAME}:${port}/${token}`,
      [Symbol.dispose]: () => {
        this.#servers.delete(token);
        for (const [wire, shown] of this.#wires) if (shown === token) wire.close();
      },
    };
  }

  [Symbol.dispose](): void {
    this.#listener?.close();
    for (const wire of this.#wires.keys()) wire.close();
  }

  #listen(): Deno.TcpListener {
    if (this.#listener) return this.#listener;
    const listener = this.#listener = Deno.listen({ hostname: HOSTNAME, port: 0 });
    (async () => {
      for await (const connection of listener) this.#answer(wireOver(connection));
    })().catch(() => listener.close());
    return listener;
  }

  async #answer(wire: JsonConnection): Promise<void> {
    const { limit } = wire;
    this.#wires.set(wire, undefined);
    wire.limit = GREETING_CHARS;
    const token = (await wire.receive())?.string("token") ?? "";
    wire.limit = limit;
    this.#wires.set(wire, token);
    const serve = this.#servers.get(token);
    await wire.send({ admitted: serve !== undefined });
    await serve?.(wire).catch(() => {});
    wire.close();
    this.#wires.delete(wire);
  }
}

/** Connects to the supervisor that an `LMCTL_TURN` value names. */
export async function connectToSupervisor(address: string): Promise<JsonConnection> {
  const [, port, token] = address.match(/^127\.0\.0\.1:(\d+)\/(.+)$/) ?? [];
  const connection = port &&
    await Deno.connect({ hostname: HOSTNAME, port: Number(port) }).catch(() => undefined);
  if (connection) {
    const wire = wireOver(connection);
    wire.send({ token });
    if ((await wire.receive())?.boolean("admitted")) return wire;
    wire.close();
  }
  throw new LmctlError("access_denied", `Cannot reach the turn that ${TURN_VARIABLE} names`, {
    hint:
      "the turn has ended, or a sandbox blocks loopback: from a sandbox, use the lmctl MCP tools",
  });
}

function wireOver(connection: Deno.TcpConn): JsonConnection {
  connection.setNoDelay(true);
  return new JsonConnection(connection.readable, connection.writable);
}
