import { defineCommand } from "../command.ts";
import { frame, readMessages } from "./framing.ts";
import { serve } from "./server.ts";

export default defineCommand({
  usage: "",
  about: "It speaks the Language Server Protocol on stdio.",
  examples: ["lmctl lsp"],
  flags: { stdio: { help: "No effect; some editors always pass it" } },
  arity: [0, 0],
  async run(): Promise<number> {
    const shutDown = await serve(readMessages(Deno.stdin.readable), (message) => {
      // Not through the channel, whose line ends and escapes would break the stated length.
      let bytes = new TextEncoder().encode(frame(message));
      try {
        while (bytes.length > 0) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
      } catch (thrown) {
        if (!(thrown instanceof Deno.errors.BrokenPipe)) throw thrown;
      }
    });
    return shutDown ? 0 : 1;
  },
});
