import { LmctlError } from "../../team/error.ts";
import { runForMember, runSetUpForMember } from "../../team/talk/member/mod.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  usage: "'COMMAND'",
  about: "It runs a member's command in that member's sandbox, and prints the end of its output.",
  examples: ["lmctl run 'npm test'", "lmctl run --setup"],
  flags: {
    setup: { help: "Run your set-up again, before the command if there is one" },
    unconfined: { help: "Ask a person to let the command run outside the sandbox" },
    seconds: { value: "N", help: "End it after this long. Default: 600, and at most 3600" },
    file: { value: "FILE", help: "Read the command from a file, or - for standard input" },
  },
  arity: [0, 1],
  async run(args, { channel, caller }): Promise<number> {
    const [file, seconds] = [args.text("file"), Number(args.text("seconds") ?? 0)];
    const line = (file ? await channel.read(file) : args.positionals[0])?.trim();
    if (!line && !args.has("setup")) throw new LmctlError("usage", "Give a command, or setup");
    if (!(seconds >= 0)) throw new LmctlError("usage", "seconds must be a number above 0");
    const { gone } = channel;
    let result = args.has("setup") ? await runSetUpForMember(await caller(), gone) : undefined;
    if (line && !result?.exitCode) {
      const [unconfined, timeoutMs] = [args.has("unconfined"), seconds * 1000 || undefined];
      result = await runForMember(await caller(), { line, unconfined, timeoutMs, gone });
    }
    const { output = "", exitCode = 0, timedOut = false } = result ?? {};
    if (output) channel.out(output);
    channel.out(`[exit code ${exitCode}${timedOut ? ": it ran out of time" : ""}]`);
    // Some CLIs keep the text of a tool that failed from their model, so this is no failure.
    return 0;
  },
});
