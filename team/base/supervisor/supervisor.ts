import { LmctlError } from "../../error.ts";
import { TURN_VARIABLE } from "../../variables.ts";
import { connectInFolder } from "./file_calls.ts";
import { JsonConnection } from "./json_connection.ts";

const HOSTNAME = "127.0.0.1";
const GREETING_CHARS = 1024;

/** What lets a member call the supervisor. Disposing of it ends the token and its connections. */
export interface TurnToken extends Disposable {
  /** The value for `LMCTL_TURN`. */
  address: string;
  /** The token works only from this call until its result is disposed of. */
  admit(): Disposable;
}

/** Listens on loopback for the calls that members make, and knows each turn by its token. */
export class Supervisor {
  readonly #servers = new Map<string, (connection: JsonConnection) => Promise<void>>();
  readonly #connections = new Map<JsonConnection, string | undefined>();
  #listener?: Deno.TcpListener;

  /** Gives a provider's process a token. `serve` gets each connection that shows it. */
  open(serve: (connection: JsonConnection) => Promise<void>): TurnToken {
    const token = crypto.randomUUID();
    const { port } = this.#listen().addr;
    const revoke = (): void => {
      this.#servers.delete(token);
      for (const [connection, shown] of this.#connections) if (shown === token) connection.close();
    };
    return {
      address: `${HOSTNAME}:${port}/${token}`,
      admit: () => {
        this.#servers.set(token, serve);
        return { [Symbol.dispose]: revoke };
      },
      [Symbol.dispose]: revoke,
    };
  }

  [Symbol.dispose](): void {
    this.#listener?.close();
    for (const connection of this.#connections.keys()) connection.close();
  }

  #listen(): Deno.TcpListener {
    if (this.#listener) return this.#listener;
    const listener = this.#listener = Deno.listen({ hostname: HOSTNAME, port: 0 });
    (async () => {
      for await (const socket of listener) this.#answer(jsonOver(socket));
    })().catch(() => listener.close());
    return listener;
  }

  async #answer(connection: JsonConnection): Promise<void> {
    const { limit } = connection;
    this.#connections.set(connection, undefined);
    connection.limit = GREETING_CHARS;
    const token = (await connection.receive())?.string("token") ?? "";
    connection.limit = limit;
    this.#connections.set(connection, token);
    const serve = this.#servers.get(token);
    await connection.send({ admitted: serve !== undefined });
    await serve?.(connection).catch(() => {});
    connection.close();
    this.#connections.delete(connection);
  }
}

/** Connects to the supervisor that an `LMCTL_TURN` value names. In a sandbox, that is a folder. */
export async function connectToSupervisor(address: string): Promise<JsonConnection> {
  const connecting = address.startsWith("/") ? connectInFolder(address) : connectOnPort(address);
  const connection = await connecting.catch(() => undefined);
  if (connection && (await connection.receive())?.boolean("admitted")) return connection;
  connection?.close();
  throw new LmctlError("access_denied", `Cannot reach the turn that ${TURN_VARIABLE} names`, {
    hint:
      "the turn has ended, or a sandbox blocks loopback: from a sandbox, use the lmctl MCP tools",
  });
}

async function connectOnPort(address: string): Promise<JsonConnection | undefined> {
  const [, port, token] = address.match(/^127\.0\.0\.1:(\d+)\/(.+)$/) ?? [];
  if (!port) return undefined;
  const connection = jsonOver(await Deno.connect({ hostname: HOSTNAME, port: Number(port) }));
  connection.send({ token });
  return connection;
}

function jsonOver(socket: Deno.TcpConn): JsonConnection {
  socket.setNoDelay(true);
  return new JsonConnection(socket.readable, socket.writable);
}
