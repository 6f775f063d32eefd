/** A call by MCP from a Lead whose turn is running. This process is the Lead's MCP client. */
import assert from "node:assert/strict";
import { JsonConnection } from "../team/base/supervisor/json_connection.ts";
import { sleep } from "../team/time.ts";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

/** No model calls a tool sooner. Until then the Lead's own turn is still starting up. */
const THINKING_MS = 300;

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam();
  const { empty, provider, bridge, first, next } = await medians(31, async () => ({
    empty: await rig.watch.empty(),
    provider: await rig.standIn(),
    ...await callsInNewTree(rig),
  }));
  const base = { baseline: empty, against: "empty script" };
  return [
    { name: "delegated call, a tree's first", value: first - provider, ...base, target: 0.5 },
    { name: "delegated call, the next", value: next - provider, ...base, target: 0.5 },
    { name: "MCP server, start to tool list", value: bridge, ...base },
  ];
}

async function callsInNewTree(rig: Rig): Promise<Record<"bridge" | "first" | "next", number>> {
  const lead = await rig.hold("Lead");
  const start = performance.now();
  const server = new Deno.Command(rig.watch.launcher, {
    args: ["mcp"],
    clearEnv: true,
    env: { ...rig.env, LMCTL_TURN: lead.address },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const wire = new JsonConnection(server.stdout, server.stdin);
  let id = 0;
  const ask = async (method: string, params: object, at: string): Promise<string | undefined> => {
    wire.send({ jsonrpc: "2.0", id: ++id, method, params });
    return (await wire.receive())?.string(`result.${at}`);
  };
  const call = async (member: string): Promise<number> => {
    const began = performance.now();
    const params = {
      name: "chat",
      arguments: { member, text: "hello" },
      _meta: { progressToken: member },
    };
    assert.match(await ask("tools/call", params, "content.0.text") ?? "", /^re: hello$/m);
    return performance.now() - began;
  };
  try {
    assert.equal(await ask("initialize", {}, "serverInfo.name"), "lmctl");
    assert.equal(await ask("tools/list", {}, "tools.0.name"), "chat");
    const bridge = performance.now() - start;
    await sleep(THINKING_MS);
    return { bridge, first: await call("Coder"), next: await call("Reviewer") };
  } finally {
    wire.close();
    await Promise.all([server.status, lead.release()]);
  }
}
