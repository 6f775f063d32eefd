import { defineCommand } from "../command.ts";
import { serveStdio } from "./server.ts";

export default defineCommand({
  usage: "",
  about: "It speaks on standard input and output. A bare alias means the only teamfile in the " +
    "folder where it starts.",
  examples: ["claude mcp add lmctl -- lmctl mcp"],
  flags: {},
  arity: [0, 0],
  async run(_, context): Promise<void> {
    const serving = serveStdio(context);
    if (context.inTurn) return serving;
    const { signal } = await context.caller();
    const signalled = new Promise<void>((resolve) =>
      signal.addEventListener("abort", () => resolve())
    );
    await Promise.race([serving, signalled]);
  },
});
