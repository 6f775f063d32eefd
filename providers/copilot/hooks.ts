/** The hooks that hold copilot to a member's grant. Each comes as a plugin. */
import { dirname } from "node:path";
import { FILE_TOOLS, fileHook } from "../adapter/file_calls.ts";
import type { Host, Invocation, Turn } from "../contract.ts";

/** The flag and the variable that have lmctl judge each call of copilot's file tools. */
export function fileHookPlugin(turn: Omit<Turn, "text">, host: Host): Invocation {
  const [program, word] = fileHook(turn);
  const bash = `"$LMCTL_FILE_HOOK" ${word}`;
  const hook = { type: "command", matcher: FILE_TOOLS.join("|"), bash, timeoutSec: 600 };
  const flag = pluginFlag("lmctl-sandbox", { preToolUse: [hook] }, host);
  return { args: [flag], env: { LMCTL_FILE_HOOK: program } };
}

/**
 * The flag and the variable that have copilot approve commands with these prefixes. Its own rules
 * in 1.0.102 match the program and, for a few such as git and npm, one more word. So a rule for
 * `make check` or `npm run test` never applies.
 */
export function allowHook(prefixes: readonly string[], host: Host): Invocation {
  const bash = `if grep -Eq -e "\${LMCTL_ALLOWED:?}"; then echo '{"behavior":"allow"}'; fi`;
  const flag = pluginFlag("lmctl-allow", { permissionRequest: [{ type: "command", bash }] }, host);
  return { args: [flag], env: { LMCTL_ALLOWED: requestPattern(prefixes) } };
}

function pluginFlag(name: string, hooks: object, host: Host): string {
  host.scratchFile("plugin/hooks.json", JSON.stringify({ version: 1, hooks }));
  const manifest = JSON.stringify({ name, hooks: "hooks.json" });
  return `--plugin-dir=${dirname(host.scratchFile("plugin/plugin.json", manifest))}`;
}

/** The parts of a command's arguments in which nothing runs or expands, as JSON spells them. */
const PLAIN = [
  /[^'"\\$`<>(){}&#;|]/,
  /'([^'"\\]|\\["\\nt])*'/,
  /\\"([^"\\$`]|\\[nt])*\\"/,
].map(({ source }) => source).join("|");

/** A pattern for `grep -E` that matches the hook's input if each command in it is allowed. */
export function requestPattern(prefixes: readonly string[]): string {
  const starts = prefixes.map((prefix) =>
    JSON.stringify(prefix).slice(1, -1).replace(/[.[\\()*+?{|^$]/g, "\\$&")
  );
  const command = `(${starts.join("|")})( (${PLAIN})*)?( 2>&1)?`;
  const line = `${command}( *(&&|;|[|][|]?) *${command})*`;
  return `^[{][^{}]*"toolName":"bash","toolInput":[{]"command":"${line}"[}]`;
}
