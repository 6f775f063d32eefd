// A stand-in for the team's MCP server. Its one tool replies with the server's pid.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    "initialize": {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "lmctl", version: "1" },
    },
    "tools/list": { tools: [{ name: "chat", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: `server pid ${process.pid}` }] },
    "ping": {},
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
