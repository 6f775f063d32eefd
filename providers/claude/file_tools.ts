/** Holds claude's file tools to the sandbox. Its rules can't, since the user's own would widen them. */
import { mayChange, mayRead } from "../adapter/permit.ts";
import { meetsHidden } from "../adapter/search.ts";
import type { Grant, Json } from "../contract.ts";

const SEARCHING = ["Grep", "Glob"];
const CHANGING = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
export const FILE_TOOLS = ["Read", "LSP", ...SEARCHING, ...CHANGING];

/** The answer of a `PreToolUse` hook. What it asks about is denied, unless a person approves it. */
export function judgeCall(call: Json, grant: Grant): object {
  const tool = call.string("tool_name") ?? "";
  const isChange = CHANGING.includes(tool);
  const path = pathOf(call, grant);
  const isAllowed = isChange
    ? mayChange(grant, path)
    : mayRead(withOwnResults(call, grant), path) &&
      !(SEARCHING.includes(tool) && holdsHidden(grant, path));
  // claude keeps its own doubts about a change, and the user's denials outrank an approval.
  if (isAllowed && isChange) return {};
  const reason = `lmctl's sandbox doesn't let you ${isChange ? "change" : "read"} ${path}`;
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: isAllowed ? "allow" : "ask",
      ...!isAllowed && { permissionDecisionReason: reason },
    },
  };
}

function pathOf(call: Json, { dir }: Grant): string {
  const input = call.at("tool_input");
  // claude takes the blanks off a path.
  const path = ["file_path", "notebook_path", "filePath", "path"]
    .map((key) => input.string(key)?.trim()).find(Boolean) ?? dir;
  const pattern = call.string("tool_name") === "Glob" ? input.string("pattern")?.trim() ?? "" : "";
  if (pattern.includes("..") || pattern.startsWith("~")) return `${path}/../${pattern}`;
  return pattern.startsWith("/") ? pattern.replace(/[^/]*[*?[{].*/s, "") : path;
}

/** claude puts a long result in a file beside the transcript, for the model to read. */
function withOwnResults(call: Json, grant: Grant): Grant {
  const session = call.string("transcript_path")?.match(/^(.+)\.jsonl$/)?.[1];
  if (!session || !grant.sandbox) return grant;
  const readable = [...grant.sandbox.readable, `${session}/tool-results`];
  return { ...grant, sandbox: { ...grant.sandbox, readable } };
}

/** A rule keeps claude's searches out of the files with secrets. */
function holdsHidden(grant: Grant, path: string): boolean {
  try {
    return meetsHidden(grant, path, grant.sandbox?.secretFiles ?? []);
  } catch {
    return false;
  }
}
