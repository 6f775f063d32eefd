import { LmctlError } from "../../team/error.ts";
import { defineCommand } from "../command.ts";
import { SCRIPTS } from "./scripts.ts";

export default defineCommand({
  usage: [...SCRIPTS.keys()].join("|"),
  about: "It completes commands, flags, teamfiles and aliases.",
  examples: ['eval "$(lmctl completions bash)"', "lmctl completions fish | source"],
  flags: {},
  arity: [1, 1],
  run({ positionals: [shell] }, { channel }): void {
    const script = SCRIPTS.get(shell);
    if (!script) throw new LmctlError("usage", `There are no completions for "${shell}"`);
    channel.out(script);
  },
});
