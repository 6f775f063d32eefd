/** Holds a member to its access level with gemini's policy rules. */
import { basename, join } from "node:path";
import { listFlag } from "../adapter/invocation.ts";
import { readJsonFile } from "../adapter/json_file.ts";
import { allowedPrefixes } from "../adapter/permit.ts";
import type { Host, Turn } from "../contract.ts";
import { geminiHome } from "./store.ts";

export function permissionFlags(turn: Omit<Turn, "text">, host: Host): string[] {
  const policy = host.scratchFile("policy.toml", rulesFor(turn).map(toml).join("\n"));
  return [
    `--approval-mode=${MODES[turn.access]}`,
    ...listFlag("--policy", [policy, ...userPolicies(turn.dir, host)]),
    // No server has this name, so none of the user's starts.
    ...turn.access === "read" ? ["--allowed-mcp-server-names=lmctl-none"] : [],
  ];
}

interface Rule {
  toolName: string | readonly string[];
  commandPrefix?: readonly string[];
  argsPattern?: string;
  decision: "allow" | "deny";
}

const MODES = { read: "default", edit: "auto_edit", full: "yolo" };
const SHELL = "run_shell_command";

/** Leaving plan mode is approved by itself, and switches to a mode that allows everything. */
const PLAN_TOOLS = ["enter_plan_mode", "exit_plan_mode"];

/** What the user's own rules and settings could otherwise let a reader change things with. */
const WRITING_TOOLS = [
  SHELL,
  "write_file",
  "replace",
  "browser_agent",
  "discovered_tool_*",
  "mcp_*",
];

/** gemini has no flag for an MCP server, so a member calls its teammates by shell. */
function rulesFor(turn: Omit<Turn, "text">): Rule[] {
  const { access } = turn;
  const commandPrefix = allowedPrefixes(turn);
  const denied = [...PLAN_TOOLS, ...access === "read" ? WRITING_TOOLS : []];
  // A rule with a prefix turns down redirections, even in the mode that allows everything.
  const approve = access !== "full" && commandPrefix.length > 0;
  return [
    ...approve ? [{ toolName: SHELL, commandPrefix, decision: "allow" } as const] : [],
    { toolName: denied, decision: "deny" },
    ...settingsRules(turn),
    ...secretRules(turn),
  ];
}

/** gemini itself keeps its file tools out of `.git`. A rule sees a path's text, and so no link. */
function settingsRules({ sandbox, dir }: Omit<Turn, "text">): Rule[] {
  const names = sandbox?.readOnly.filter((path) => !/\/\.git(\/|$)/.test(path))
    .map((path) => path.startsWith(`${dir}/`) ? path.slice(dir.length + 1) : basename(path));
  return [...new Set(names)].map((name) => ({
    toolName: ["write_file", "replace"],
    argsPattern: `"file_path":[^,]*["/]${literal(name)}[/"]`,
    decision: "deny",
  }));
}

/** A call that names a file with secrets. gemini's searches pass over what git ignores. */
function secretRules({ sandbox }: Omit<Turn, "text">): Rule[] {
  return (sandbox?.secretFiles ?? []).map((path) => ({
    toolName: ["read_file", "read_many_files", "grep_search", "replace", "write_file"],
    argsPattern: `["/]${literal(path.endsWith("/.git/config") ? ".git/config" : basename(path))}"`,
    decision: "deny",
  }));
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** 999 is the top priority, and among equals the rule that was read first wins. */
function toml(rule: Rule): string {
  const fields = Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return ["[[rule]]", ...fields, "priority = 999", ""].join("\n");
}

/** `--policy` takes the place of the user's own policies, unless it names them too. */
function userPolicies(dir: string, host: Host): string[] {
  const home = geminiHome(host);
  const named = [home, join(dir, ".gemini")]
    .flatMap((folder) => readJsonFile(join(folder, "settings.json"), host).list("policyPaths"))
    .flatMap((path) => path.string() ?? []);
  return named.length > 0 ? named : [join(home, "policies")];
}
