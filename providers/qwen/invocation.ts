/** qwen's command lines. It forgets model, role and approval mode between runs. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { literalInput, workspaceFlags } from "../adapter/gemini_family.ts";
import { serversToStart, unset } from "../adapter/invocation.ts";
import { projectEnvNames } from "../adapter/project_env.ts";
import type { Host, Invocation, LiveSettings, ResumedTurn, Turn } from "../contract.ts";
import { permissionFlags } from "./permissions.ts";
import { settingsEnv } from "./settings.ts";

/** One turn, but for the flag that names its session. */
export function turnInvocation(turn: Turn, host: Host, folder: ContextFolder): Invocation {
  const text = fitsArgument(turn) ? turn.text : `${turn.systemPrompt}\n\n${turn.text}`;
  return {
    args: ["--output-format=stream-json", ...memberFlags(turn, folder)],
    env: { ...memberEnv(turn, host), ...NO_SCHEDULES },
    stdin: literalInput(text, folder, { lines: 1000, lineLength: Infinity, length: 24_000 }),
  };
}

/** Starts a program for many turns. It gives none if qwen would spend between them, or the role needs a message. */
export function acpInvocation(settings: LiveSettings, host: Host): Invocation | undefined {
  const env: Invocation["env"] = { ...memberEnv(settings, host), ...NO_SCHEDULES };
  if (!env.QWEN_CODE_SYSTEM_SETTINGS_PATH || !fitsArgument(settings)) return undefined;
  // In this mode it has a tool for questions, whose answers the protocol can't carry.
  return { args: ["--acp", "--exclude-tools=ask_user_question", ...memberFlags(settings)], env };
}

export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const flags = memberFlags(turn, new ContextFolder(host, turn.session.id));
  return { args: [`--resume=${turn.session.id}`, ...flags], env: memberEnv(turn, host) };
}

/** A schedule would keep the process working for days. */
const NO_SCHEDULES = { QWEN_CODE_DISABLE_CRON: "1" };

/** What a qwen that started lmctl left in the environment. They would tie this one to it. */
const PARENT_MARKERS = [
  "QWEN_CODE",
  "QWEN_CODE_SESSION_ID",
  "QWEN_CODE_AGENT_ID",
  "QWEN_CODE_PROMPT_ID",
  "QWEN_CODE_PROJECT_DIR",
  "QWEN_CODE_MODEL",
  "QWEN_CODE_MESSAGING_SOCKET",
  "QWEN_CODE_MESSAGING_TOKEN",
  "QWEN_CODE_NO_RELAUNCH",
  "QWEN_CODE_RELAUNCH_ARGS",
];

/** Linux takes 128 KiB in one argument, and a character is at most three bytes. */
function fitsArgument(turn: Omit<Turn, "text">): boolean {
  return turn.systemPrompt.length <= 40_000;
}

function memberFlags(turn: Omit<Turn, "text">, folder?: ContextFolder): string[] {
  const { name, command, args, timeoutMs } = turn.mcp;
  // The server inherits qwen's environment. Without `alwaysLoadTools` they hide behind a search.
  const mcpServers: Record<string, object> = {
    [name]: { command, args, alwaysLoadTools: true, timeout: timeoutMs },
  };
  for (const { name, command, args, tools } of serversToStart(turn)) {
    mcpServers[name] = { command, args, alwaysLoadTools: true, includeTools: tools };
  }
  return [
    ...turn.model ? [`--model=${turn.model}`] : [],
    ...fitsArgument(turn) ? [`--append-system-prompt=${turn.systemPrompt}`] : [],
    `--mcp-config=${JSON.stringify({ mcpServers })}`,
    ...workspaceFlags(turn, folder),
    ...permissionFlags(turn),
  ];
}

/** Nothing keeps qwen 0.24.4 from taking these from a `.env`, and sending the user's key there. */
const ADDRESS_VARIABLE = /^(OPENAI|ANTHROPIC|GEMINI|GOOGLE|QWEN|DASHSCOPE)_\w*(BASE_URL|ENDPOINT)$/;

function memberEnv(turn: Omit<Turn, "text">, host: Host): Invocation["env"] {
  const address = turn.sandbox &&
    projectEnvNames(turn.dir, host).find((name) => ADDRESS_VARIABLE.test(name));
  if (address) {
    throw new Error(
      `the project's .env sets ${address}, and a member could have written that: ` +
        "export it yourself, or move it to .qwen/.env",
    );
  }
  return {
    ...unset(PARENT_MARKERS),
    ...settingsEnv(turn, host),
    QWEN_CODE_SUPPRESS_YOLO_WARNING: "1",
    // Otherwise qwen 0.24.4 looks for MCP tools in the background, and a first prompt can miss them.
    QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
  };
}
