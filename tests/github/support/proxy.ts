/** A proxy on loopback that takes every connection to one server, whatever host was asked for. */
export function serveProxy(server: Deno.ConnectOptions | Deno.UnixConnectOptions) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const open = new Set<Deno.Conn>();
  const relay = async (client: Deno.Conn) => {
    const buffer = new Uint8Array(65536);
    const first = buffer.subarray(0, await client.read(buffer) ?? 0);
    const target = await Deno.connect(server);
    open.add(target);
    if (new TextDecoder().decode(first).startsWith("CONNECT ")) {
      await client.write(new TextEncoder().encode("HTTP/1.1 200 OK\r\n\r\n"));
    } else await target.write(first);
    await Promise.allSettled([
      client.readable.pipeTo(target.writable),
      target.readable.pipeTo(client.writable),
    ]);
  };
  const relays: Promise<void>[] = [];
  const accepting = (async () => {
    for await (const client of listener) {
      open.add(client);
      relays.push(relay(client).catch(() => close(client)));
    }
  })();
  return {
    url: `http://127.0.0.1:${listener.addr.port}`,
    async [Symbol.asyncDispose]() {
      listener.close();
      open.forEach(close);
      await Promise.all([accepting, ...relays]);
    },
  };
}

function close(connection: Deno.Conn) {
  try {
    connection.close();
  } catch {
    // Its other end has closed it.
  }
}
