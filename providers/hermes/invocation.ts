/** hermes's command lines. It takes no MCP server for one run, so teammates are called by shell. */
import { delimiter } from "node:path";
import { SHELL_TIMEOUT_MS, unset } from "../adapter/invocation.ts";
import type { Invocation, ResumedTurn, Session, Turn } from "../contract.ts";

/** One turn, in a new session unless one is given. */
export function turnInvocation(turn: Turn, session?: Session): Invocation {
  return {
    args: ["chat", "--query-file", "-", "--format", "stream-json", ...memberFlags(turn, session)],
    env: memberEnv(turn),
    stdin: turn.text,
  };
}

export function interactive(turn: Omit<ResumedTurn, "text">): Invocation {
  return { args: ["chat", ...memberFlags(turn, turn.session)], env: memberEnv(turn) };
}

/** What a hermes that started lmctl left in the environment. */
const PARENT_MARKERS = [
  "HERMES_SESSION_ID",
  "HERMES_KANBAN_TASK",
  "HERMES_KANBAN_GOAL_MODE",
  "HERMES_SINGLE_QUERY_SESSION",
  "HERMES_YOLO_MODE",
];

function memberFlags(turn: Omit<Turn, "text">, session?: Session): string[] {
  return [
    // Without it, a resumed session goes back to the folder where it began.
    `--in=${turn.dir}`,
    ...session ? [`--resume=${session.id}`] : [],
    ...turn.model ? [`--model=${turn.model}`] : [],
    ...turn.effort ? [`--reasoning=${turn.effort}`] : [],
    ...turn.access === "full" ? ["--yolo"] : [],
  ];
}

function memberEnv(turn: Omit<Turn, "text">): Invocation["env"] {
  const longest = String(Math.ceil(turn.mcp.timeoutMs / 1000));
  const folders = [turn.dir, ...turn.writable].join(delimiter);
  return {
    ...unset(PARENT_MARKERS),
    HERMES_EPHEMERAL_SYSTEM_PROMPT: turn.systemPrompt,
    // This confines its file tools, though not its shell.
    ...turn.access === "full" ? {} : { HERMES_WRITE_SAFE_ROOT: folders },
    TERMINAL_TIMEOUT: String(SHELL_TIMEOUT_MS / 1000),
    TERMINAL_MAX_FOREGROUND_TIMEOUT: longest,
    HERMES_CONCURRENT_TOOL_TIMEOUT_S: longest,
  };
}
