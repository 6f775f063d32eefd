/**
 * gemini 0.72.0 has no setting for its shell, but looks for `bash` on PATH. A later version might
 * not, so its rules still let a confined member run only lmctl's own commands there.
 */
import { delimiter, dirname } from "node:path";
import type { Host, Invocation, Turn } from "../contract.ts";

/** The line is taken out of gemini's wrapper, so that lmctl can tell a call to a teammate. */
const bashScript = (restore: string): string =>
  `#!/bin/sh
[ -n "$GEMINI_CLI_IN_SHELL" ] || exec "$(PATH=$GEMINI_CLI_LMCTL_PATH; command -v bash)" "$@"
for line; do :; done
line=\${line#*"' EXIT\n"}
line=\${line%"\n)\n__code="*}
${restore} exec "$GEMINI_CLI_LMCTL_SHELL" -c "$line"
`;

/**
 * In GitHub Actions a command gets only a few standard variables and those named GEMINI_CLI_*.
 * So lmctl's own travel under such names, and a program ahead on PATH turns them back.
 */
export function shellEnv({ mcp, sandbox }: Omit<Turn, "text">, host: Host): Invocation["env"] {
  const inGitHubActions = host.env.GITHUB_SHA || host.env.SURFACE === "Github";
  if (!inGitHubActions && !sandbox) return {};
  const restore = mcp.envNames.map((name) => `${name}="$GEMINI_CLI_${name}"`).join(" ");
  const program = sandbox
    ? host.scratchFile("bin/bash", bashScript(restore))
    : host.scratchFile("bin/lmctl", `#!/bin/sh\n${restore} exec "$GEMINI_CLI_LMCTL" "$@"\n`);
  Deno.chmodSync(program, 0o700);
  return {
    ...Object.fromEntries(mcp.envNames.map((name) => [`GEMINI_CLI_${name}`, host.env[name]])),
    GEMINI_CLI_LMCTL: mcp.command,
    ...sandbox && { GEMINI_CLI_LMCTL_SHELL: sandbox.shell, GEMINI_CLI_LMCTL_PATH: host.env.PATH },
    PATH: [dirname(program), host.env.PATH].join(delimiter),
  };
}
