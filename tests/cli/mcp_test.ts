import assert from "node:assert/strict";
import { Client } from "npm:@modelcontextprotocol/sdk@1.32.3/client/index.js";
import { StdioClientTransport } from "npm:@modelcontextprotocol/sdk@1.32.3/client/stdio.js";
import { isRunning } from "../support/processes.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

/** The protocol's own client, on `lmctl mcp` as a person's agent starts it. */
async function connect(box: Sandbox) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: `${box.bin}/lmctl`,
      args: ["mcp"],
      cwd: box.dir,
      env: box.env,
    }),
  );
  const call = async (name: string, args: Record<string, unknown>, options = {}) => {
    const { content, isError } = await client.callTool(
      { name, arguments: args },
      undefined,
      options,
    );
    return { text: (content as { text: string }[]).map(({ text }) => text).join("\n"), isError };
  };
  return { client, call, [Symbol.asyncDispose]: () => client.close() };
}

Deno.test("lmctl mcp offers the tools, and a person's agent drives a team with them", async () => {
  await using box = await Sandbox.seeded();
  await using mcp = await connect(box);
  assert.equal(mcp.client.getServerVersion()?.name, "lmctl");
  const { tools } = await mcp.client.listTools();
  assert.deepEqual(tools.map(({ name }) => name), [
    "chat",
    "steer",
    "ask",
    "mail_read",
    "health",
    "tail",
    "refresh",
    "task_add",
    "task_list",
    "team_send",
    "team_receive",
    "diff",
    "merge",
  ]);
  assert.deepEqual(Object.keys(tools[0].inputSchema.properties!), ["member", "text", "wait"]);
  assert.deepEqual(
    await mcp.call("chat", { member: "Lead", text: "!ask Coder !say hi", wait: true }),
    { text: "hi", isError: false },
  );
  assert.deepEqual(await mcp.call("chat", { member: "Lead", text: "--version" }), {
    text: "--version",
    isError: false,
  });
  assert.equal((await mcp.call("mail_read", { id: 5 })).text, "hi");
  assert.match((await mcp.call("refresh", { member: "Coder" })).text, /Refreshed Coder/);
  assert.match((await mcp.call("health", {})).text, /Reviewer +idle/);
});

Deno.test("a wrong tool call is an error that the model can mend", async () => {
  await using box = await Sandbox.seeded();
  await using mcp = await connect(box);
  assert.deepEqual(await mcp.call("chat", { member: "Lead" }), {
    text: 'error: chat needs "text"',
    isError: true,
  });
  assert.match(
    (await mcp.call("chat", { member: "Lead", message: "hi" })).text,
    /no "message": it takes member, text, wait/,
  );
  assert.match((await mcp.call("tail", { member: "--watch" })).text, /no member "--watch"/);
  await assert.rejects(mcp.call("nope", {}), /Unknown tool/);
});

Deno.test("SIGTERM ends the turns that lmctl mcp runs, and records them", async () => {
  await using box = await StandIn.seeded();
  const params = { name: "chat", arguments: { member: "Coder", text: "%hold work" } };
  const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`;
  const server = box.start(["mcp"], { stdin, keepStdin: true });
  await box.cli.reached("work");
  await server.end("SIGTERM");
  assert.ok(!isRunning(box.cli.calls()[0].pid));
  assert.match((await box.json(["mail", "read", "4"])).message, /Interrupted by SIGTERM/);
});

Deno.test("a long call sends progress, and one that is cancelled still finishes", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { LMCTL_HEARTBEAT_SECONDS: "0.1" });
  await using mcp = await connect(box);
  const cancel = new AbortController();
  let beats = 0;
  const call = mcp.call("chat", { member: "Coder", text: "%hold work\n%say kept" }, {
    signal: cancel.signal,
    onprogress: () => beats++,
  });
  await box.cli.reached("work");
  await until("it beats", () => beats >= 2);
  cancel.abort();
  await assert.rejects(call);
  box.cli.open("work");
  assert.equal((await mcp.call("mail_read", { wait: true })).text, "kept");
});
