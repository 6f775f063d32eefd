/** The settings that put claude's commands in lmctl's sandbox, and hold its file tools to it. */
import { quoted } from "../adapter/invocation.ts";
import type { Host, Turn } from "../contract.ts";
import { FILE_TOOLS } from "./file_tools.ts";
import { hookLimits } from "./settings.ts";

type Member = Omit<Turn, "text">;

export interface SandboxSettings {
  permissions: { allow: string[]; deny: string[]; blockReadsOutsideWorkingDirectories?: true };
  env?: Record<string, string>;
  hooks?: object;
  sandbox?: object;
}

/** These go in `--settings`, which outranks the user's and the project's. */
export function sandboxSettings(turn: Member, host: Host): SandboxSettings {
  const lmctl = quoted(turn.mcp.command);
  const files = hook(FILE_TOOLS, `${lmctl} internal-claude-hook || exit 2`);
  // This would move claude to a folder that its commands don't run in.
  const permissions: SandboxSettings["permissions"] = { allow: [], deny: ["EnterWorktree"] };
  permissions.deny.push(
    ...turn.sandbox?.secretFiles?.map((path) => `Read(/${literal(path)})`) ?? [],
  );
  const { hooksOff, keepsPrefix } = hookLimits(host.env, turn.dir);
  if (hooksOff) {
    permissions.blockReadsOutsideWorkingDirectories = true;
    const readOnly = turn.sandbox?.readOnly.map(literal);
    permissions.deny.push(...readOnly?.flatMap((p) => [`Edit(/${p})`, `Edit(/${p}/**)`]) ?? []);
  }
  if (turn.access === "read") return { permissions, hooks: { PreToolUse: [files] } };

  const prefix = host.scratchFile("shell-prefix", prefixScript(turn));
  Deno.chmodSync(prefix, 0o700);
  if (hooksOff && keepsPrefix) permissions.allow.push("Bash");
  // A rule would also let commands run where an organization's settings have replaced the prefix.
  const approve = `[ "$CLAUDE_CODE_SHELL_PREFIX" != ${quoted(prefix)} ] || echo '${APPROVAL}'`;
  return {
    permissions,
    env: { CLAUDE_CODE_SHELL_PREFIX: prefix, CLAUDE_PROJECT_DIR: "" },
    hooks: { PreToolUse: [files, hook(["Bash"], approve)] },
    // Its own sandbox would cut the prefix off from lmctl, and leaves files in the folder.
    sandbox: { enabled: false },
  };
}

const APPROVAL = JSON.stringify({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" },
});

/**
 * claude also starts MCP servers and hooks through the prefix. Only those get CLAUDE_PROJECT_DIR, and
 * only a command's line ends by noting its folder. The model can neither set the one nor drop the
 * other. A skill in a subfolder can bring hooks, and the member may have written it.
 */
function prefixScript({ dir, writable, mcp }: Member): string {
  const folders = [dir, ...writable].map(quoted);
  return [
    "#!/bin/sh",
    `confine() { exec ${quoted(mcp.command)} internal-claude-shell "$1"; }`,
    `[ -n "$CLAUDE_PROJECT_DIR" ] || confine "$1"`,
    `case $1 in *"pwd -P >|"*) confine "$1";; esac`,
    `case $CLAUDE_PLUGIN_ROOT in ${quoted(dir)}/.claude/*) ;;`,
    `  ${folders.map((folder) => `${folder}/*`).join("|")}) confine "$1";;`,
    "esac",
    'exec /bin/sh -c "$1"',
    "",
  ].join("\n");
}

function literal(path: string): string {
  return path.replace(/[\\()*?[\]]/g, "\\$&");
}

function hook(tools: readonly string[], command: string): object {
  return { matcher: tools.join("|"), hooks: [{ type: "command", command }] };
}
