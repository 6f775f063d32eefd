/**
 * copilot 1.0.102 matches a shell rule by the program and, for a few such as git and npm, one more
 * word: a rule for `make check` or `npm run test` never applies. A hook approves the rest.
 */
import { dirname } from "node:path";
import type { Host, Invocation } from "../contract.ts";

/** The flag and the variable that have copilot approve commands with these prefixes. */
export function allowHook(prefixes: readonly string[], host: Host): Invocation {
  const bash = `if grep -Eq -e "\${LMCTL_ALLOWED:?}"; then echo '{"behavior":"allow"}'; fi`;
  const hooks = { version: 1, hooks: { permissionRequest: [{ type: "command", bash }] } };
  host.scratchFile("plugin/hooks.json", JSON.stringify(hooks));
  const manifest = JSON.stringify({ name: "lmctl-allow", hooks: "hooks.json" });
  return {
    args: [`--plugin-dir=${dirname(host.scratchFile("plugin/plugin.json", manifest))}`],
    env: { LMCTL_ALLOWED: requestPattern(prefixes) },
  };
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
