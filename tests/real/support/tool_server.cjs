// An MCP server with two tools. `show` gives its argument and TOOL_KEY; `long` gives a long text.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const text = params?.name === "long"
    ? Array.from({ length: 20_000 }, (_, index) => `line ${index}`).join("\n")
    : `shown ${process.argv[2]} ${process.env.TOOL_KEY}`;
  const result = {
    "initialize": {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "tools", version: "1" },
    },
    "tools/list": {
      tools: ["show", "long"].map((name) => ({ name, inputSchema: { type: "object" } })),
    },
    "tools/call": { content: [{ type: "text", text }] },
    "ping": {},
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
