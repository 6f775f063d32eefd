import assert from "node:assert/strict";
import type { RunOptions } from "../support/running.ts";
import { type Sandbox, until } from "../support/sandbox.ts";

/** Starts `serve start` on a free port. The sandbox stops it. */
export async function serve(box: Sandbox, options?: RunOptions) {
  const relay = box.start(["serve", "start", "--port", "0"], options);
  const address = await until("the address is printed", () => {
    assert.ok(!relay.exited, relay.stderr);
    return relay.stdout.match(/^Dashboard: (\S+)\n/)?.[1];
  });
  const { port, searchParams } = new URL(address);
  const token = searchParams.get("token")!;
  const url = (path: string, query: Record<string, string> = {}) =>
    new URL(`${path}?${new URLSearchParams({ ...query, token })}`, address);

  /** Does something to a member, and gives the answer with its HTTP status as `code`. */
  async function post(action: string, member: string, body?: BodyInit) {
    const response = await fetch(url(`/api/${action}`, { member }), { method: "POST", body });
    return { code: response.status, ...await response.json() };
  }

  /** Follows feeds. `views` has the latest of each. */
  async function follow(query: Record<string, string>) {
    const closing = new AbortController();
    const response = await fetch(url("/api/events", query), { signal: closing.signal });
    assert.equal(response.status, 200);
    const views: Record<string, ReturnType<typeof JSON.parse>> = {};
    const read = async () => {
      let rest = "";
      for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
        const events = (rest + text).split("\n\n");
        rest = events.pop()!;
        for (const event of events) {
          const [, name, data] = event.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
          if (name) views[name] = JSON.parse(data);
        }
      }
    };
    const ended = read().catch(() => {});
    return { views, ended, [Symbol.asyncDispose]: () => (closing.abort(), ended) };
  }

  return { relay, address, port: Number(port), token, url, post, follow };
}

/** The state that `health` gives a member. */
export async function stateOf(box: Sandbox, alias: string) {
  return (await box.json(["health", "team.lmctl", alias])).members[0].state;
}
