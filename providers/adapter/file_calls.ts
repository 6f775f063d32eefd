/** Holds a CLI's file tools to the sandbox, from a hook that sees each call before it runs. */
import type { Grant, Json, Turn } from "../contract.ts";
import { mayChange, mayRead } from "./permit.ts";
import { leftOutBy, meetsHidden } from "./search.ts";

const GLOBBING = ["glob", "find"];
const SEARCHING = [...GLOBBING, "grep", "rg", "grep_search"];
const CHANGING = [
  ...["write", "write_file", "create", "edit", "multiedit", "notebook_edit"],
  ...["apply_patch", "str_replace_editor"],
];

/** The file tools of copilot, dsh, opencode, pi and qwen, which name theirs much alike. */
export const FILE_TOOLS = [
  ...["read", "read_file", "read_image", "zoom_image", "view", "ls", "list", "list_directory"],
  ...["lsp", ...SEARCHING, ...CHANGING],
];

/** How each refusal begins. */
export const REFUSED = "lmctl's sandbox doesn't let you";

const PATH_KEYS = ["path", "paths", "file_path", "filePath", "notebook_path"];
const FILTER_KEYS = ["glob", "include"];
const PATCHED_FILE = /\*\*\* *(?:(?:Add|Update|Delete) File|Move to):(.*)/gi;
/** The CLIs take these for another path: a mention, a URL, an escape, or a blank to drop or change. */
const REWRITTEN = /^(@|file:| )| $|\\|[^\S ]/;

/** Why a call of a file tool is refused, if it is. */
export function refusalOfCall(grant: Grant, tool: string, input: Json): string | undefined {
  if (!FILE_TOOLS.includes(tool)) return undefined;
  const isChange = CHANGING.includes(tool) && input.string("command") !== "view";
  const paths = pathsIn(tool, input);
  if (isChange && paths.length === 0) return `${REFUSED} change a file that the call doesn't name`;
  const secrets = grant.sandbox?.secretFiles ?? [];
  const filters = FILTER_KEYS.flatMap((key) => input.string(key) ?? []);
  // A list of names gives no secret away.
  const skipped = GLOBBING.includes(tool) ? secrets : leftOutBy(filters.join(" "), secrets);
  const isAllowed = (path: string): boolean =>
    isChange
      ? mayChange(grant, path)
      : mayReadAll(grant, path, SEARCHING.includes(tool) ? skipped : undefined);
  const refused = (paths.length > 0 ? paths : [grant.dir])
    .find((path) => REWRITTEN.test(path) || !isAllowed(path));
  const advice = SEARCHING.includes(tool) && skipped.length < secrets.length
    ? ". To pass over the files with secrets, search a subfolder, or with a filter such as *.ts"
    : "";
  return refused && `${REFUSED} ${isChange ? "change" : "read"} ${refused}${advice}`;
}

/** The command line of that hook. It reads a call as JSON, and prints `{}` if it may run. */
export function fileHook({ mcp }: Pick<Turn, "mcp">): [program: string, word: string] {
  return [mcp.command, "internal-file-hook"];
}

/** The source of `refusalOf(tool, input)`, for a module that runs inside a CLI. */
export function fileHookSource(turn: Pick<Turn, "mcp">): string {
  const [program, word] = fileHook(turn);
  return `import { spawnSync } from "node:child_process";
function refusalOf(toolName, toolArgs) {
  if (!${JSON.stringify(FILE_TOOLS)}.includes(toolName)) return undefined;
  const options = { input: JSON.stringify({ toolName, toolArgs }), encoding: "utf8" };
  const hook = spawnSync(${JSON.stringify(program)}, ["${word}"], options);
  if (hook.status !== 0) return "${REFUSED} do that: " + (hook.stderr ?? hook.error);
  return JSON.parse(hook.stdout).permissionDecisionReason;
}
`;
}

function pathsIn(tool: string, input: Json): string[] {
  const named = PATH_KEYS.flatMap((key) => [input.at(key), ...input.list(key)])
    .flatMap((path) => path.string() || []);
  if (tool === "apply_patch") {
    return [input, ...input.entries().map(([, value]) => value)]
      .flatMap((patch) => [...patch.string()?.matchAll(PATCHED_FILE) ?? []])
      .map(([, path]) => path.trim());
  }
  const pattern = GLOBBING.includes(tool) ? input.string("pattern")?.trim() ?? "" : "";
  if (/\.\.|^~|[{,]\//.test(pattern)) return [`../${pattern}`];
  return pattern.startsWith("/") ? [...named, pattern.replace(/[^/]*[*?[{].*/s, "")] : named;
}

/** Only a search has `skipped`, the hidden files that it passes over. */
function mayReadAll(grant: Grant, path: string, skipped?: readonly string[]): boolean {
  if (!mayRead(grant, path)) return false;
  try {
    const isInTheWay = meetsHidden(grant, path, skipped ?? []);
    return !skipped || !isInTheWay;
  } catch {
    // For a missing file pi tries other spellings of its name, and one of those could be a link.
    return !/[^ -~]|'| [AP]M\./i.test(path);
  }
}
