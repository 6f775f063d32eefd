/** Gives qwen the settings that have no flag, in a file that takes the place of no one else's. */
import { dirname, join } from "node:path";
import { FILE_TOOLS, fileHook } from "../adapter/file_calls.ts";
import { quoted, SHELL_TIMEOUT_MS } from "../adapter/invocation.ts";
import { pathsUnder } from "../adapter/native_store.ts";
import type { Host, Invocation, Turn } from "../contract.ts";

const SYSTEM_SETTINGS = Deno.build.os === "darwin"
  ? "/Library/Application Support/QwenCode/settings.json"
  : "/etc/qwen-code/settings.json";

/** qwen reads one file that outranks the user's settings, and one that they outrank. */
export function settingsEnv(turn: Omit<Turn, "text">, host: Host): Invocation["env"] {
  const settings = host.env.QWEN_CODE_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS;
  const defaults = host.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ||
    join(dirname(settings), "system-defaults.json");
  const ours = host.scratchFile(
    "settings.json",
    JSON.stringify({
      $version: 4,
      model: { reasoningEffort: turn.effort },
      // These end a turn with paid requests of their own, which are offered tools that write.
      memory: {
        enableManagedAutoMemory: false,
        enableManagedAutoDream: false,
        enableAutoSkill: false,
      },
      // In a live session, this would pay for a request after each turn.
      ui: { enableFollowupSuggestions: false },
      tools: { shell: { defaultTimeoutMs: SHELL_TIMEOUT_MS } },
      hooks: turn.sandbox && { PreToolUse: [hookFor(turn)] },
    }),
  );
  if (!exists(settings)) {
    return { QWEN_CODE_SYSTEM_SETTINGS_PATH: ours, QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults };
  }
  if (!exists(defaults)) return { QWEN_CODE_SYSTEM_DEFAULTS_PATH: ours };
  if (!turn.effort) return {};
  throw new Error(`effort= can't be set without hiding ${settings} or ${defaults}`);
}

function hookFor(turn: Omit<Turn, "text">): object {
  const [program, word] = fileHook(turn);
  const command = `${quoted(program)} ${word} || exit 2`;
  const hooks = [{ type: "command", command, timeout: 600 }];
  return { matcher: `^(${FILE_TOOLS.join("|")})$`, hooks };
}

function exists(path: string): boolean {
  return pathsUnder(dirname(path)).some((found) => found === join(path));
}
