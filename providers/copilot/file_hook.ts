import { dirname } from "node:path";
import { FILE_TOOLS, fileHook } from "../adapter/file_calls.ts";
import type { Host, Invocation, Turn } from "../contract.ts";

/** The flag and the variable that have lmctl judge each call of copilot's file tools. */
export function fileHookPlugin(turn: Omit<Turn, "text">, host: Host): Invocation {
  const [program, word] = fileHook(turn);
  const hook = {
    type: "command",
    matcher: FILE_TOOLS.join("|"),
    bash: `"$LMCTL_FILE_HOOK" ${word}`,
    timeoutSec: 600,
  };
  const hooks = { version: 1, hooks: { preToolUse: [hook] } };
  host.scratchFile("plugin/hooks.json", JSON.stringify(hooks));
  const manifest = JSON.stringify({ name: "lmctl-sandbox", hooks: "hooks.json" });
  return {
    args: [`--plugin-dir=${dirname(host.scratchFile("plugin/plugin.json", manifest))}`],
    env: { LMCTL_FILE_HOOK: program },
  };
}
