/** Holds a member to its access level. qwen's `auto-edit` mode won't do: it edits any file. */
import { listFlag, mcpToolNames, serversToStart } from "../adapter/invocation.ts";
import { allowedPrefixes } from "../adapter/permit.ts";
import type { Turn } from "../contract.ts";

export function permissionFlags(turn: Omit<Turn, "text">): string[] {
  if (turn.access === "full") return ["--approval-mode=yolo"];
  const servers = serversToStart(turn).map(({ name }) => name);
  // A further server offers only the tools that the member was given.
  const tools = [...mcpToolNames(turn.mcp), ...servers.map((name) => `mcp__${name}`)];
  const reader = turn.access === "read";
  const excluded = [
    ...ESCAPING_TOOLS,
    ...reader ? WRITING_TOOLS : turn.sandbox ? RUNNING_TOOLS : [],
  ];
  // These hold where the user has turned hooks off, and lmctl's with them.
  const kept =
    turn.sandbox?.readOnly.map(globOf).flatMap((glob) => [`Edit(${glob})`, `Edit(${glob}/**)`]) ??
      [];
  return [
    "--approval-mode=default",
    ...listFlag("--allowed-tools", [...tools, ...reader ? [] : editorRules(turn)]),
    `--exclude-tools=${[...excluded, ...kept].join(",")}`,
    ...reader ? listFlag("--allowed-mcp-server-names", [turn.mcp.name, ...servers]) : [],
  ];
}

/** Each leads to `auto-edit`, in which subagents always run, or to another folder. */
const ESCAPING_TOOLS = [
  ...["agent", "workflow", "team_create", "create_sub_session"],
  ...["enter_plan_mode", "exit_plan_mode", "enter_worktree", "exit_worktree"],
];

const FILE_TOOLS = ["edit", "write_file", "notebook_edit"];

/** They would run outside the sandbox. A skill in any of the member's folders can bring hooks. */
const RUNNING_TOOLS = ["run_shell_command", "monitor", "exec", "skill"];

/** The user's allow rules apply in every mode, and a skill can bring rules of its own. */
const WRITING_TOOLS = [
  ...FILE_TOOLS,
  ...RUNNING_TOOLS,
  ...["save_memory", "artifact", "image_gen", "send_message"],
];

function editorRules(turn: Omit<Turn, "text">): string[] {
  const folders = [turn.dir, ...turn.writable].flatMap((dir) => [dir, Deno.realPathSync(dir)]);
  const commands = turn.sandbox ? [] : allowedPrefixes(turn);
  return [
    ...[...new Set(folders.map(globOf))]
      .flatMap((glob) => FILE_TOOLS.map((tool) => `${tool}(${glob}/**)`)),
    ...commands.map((prefix) => `run_shell_command(${prefix})`),
    "web_fetch",
  ];
}

/** A path is a glob that starts with two slashes. A rule can't hold some characters, even escaped. */
function globOf(path: string): string {
  return `/${path.replace(/[,*()[\]{}!|\\]/g, "?")}`;
}
