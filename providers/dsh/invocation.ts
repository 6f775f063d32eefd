/** dsh takes its settings as a patch over a profile's plugins, for one run. */
import { fileHookSource, REFUSED } from "../adapter/file_calls.ts";
import { mcpToolNames, SHELL_TIMEOUT_MS } from "../adapter/invocation.ts";
import type { Host, Invocation, Session, Turn } from "../contract.ts";
import { DRIVER } from "./driver.ts";
import { OWN_PROVIDER } from "./store.ts";

/** What a reader is told of a tool that the sandbox doesn't cover. */
export const REFUSAL = "Denied: this tool is outside the member's access=read.";

const PRESETS = { read: "read-only", edit: "workspace-write", full: "danger-full-access" };
const READER_TOOLS = [
  ...["read", "read_image", "glob", "grep", "web_search", "skill", "todo_write"],
  ...["bash", "job_list", "job_output", "job_kill"],
];

export function turnInvocation(turn: Turn, host: Host, session?: Session): Invocation {
  const permissions = PRESETS[turn.access];
  const team = mcpToolNames(turn.mcp);
  const request = {
    text: turn.text,
    systemPrompt: turn.systemPrompt,
    session: session?.id,
    model: turn.model && route(turn.model),
    effort: turn.effort,
    permissions,
    tools: turn.access === "read" ? [...READER_TOOLS, ...team] : undefined,
    refusal: REFUSAL,
    // Its own sandbox hides no file from a command.
    withheld: turn.sandbox && `${REFUSED} use this shell`,
  };
  return {
    // The profile insists on a task, which the driver ignores.
    args: [
      "--profile",
      "headless",
      "--patch",
      host.scratchFile("lmctl.yml", patch(turn, host)),
      ".",
    ],
    env: {
      DSH_PERMISSION_MODE: permissions,
      // Code mode runs the model's scripts outside the sandbox.
      ...turn.access === "full" ? {} : { DSH_TOOLS_MODE: undefined },
      DSH_SESSION_ID: undefined,
      DSH_SESSION_JSONL: undefined,
    },
    stdin: `${jsonLine(request)}\n`,
    keepStdinOpen: true,
  };
}

/** JSON is YAML, and can't hold the `!!js` tag that runs code. */
function patch({ mcp, access }: Turn, host: Host): string {
  const { name: serverName, command, args, timeoutMs: toolCallTimeoutMs } = mcp;
  // The server inherits dsh's environment, but for names that sound like a secret.
  const team = { transport: "stdio", serverName, command, args, toolCallTimeoutMs };
  const shell = { timeoutMs: SHELL_TIMEOUT_MS, maxTimeoutMs: toolCallTimeoutMs };
  // A workflow is a script that the model writes, and that runs outside the sandbox.
  const off = [
    "headless-runner",
    "session-title-llm",
    ...access === "full" ? [] : ["tool-workflow"],
  ];
  return JSON.stringify([
    ...off.map((id) => ({ id, disabled: true })),
    { id: "bash-sandbox", config: shell },
    {
      insert: [
        { id: "lmctl-mcp", name: "@deepseek-ai/dsh-mcp-client", config: team },
        {
          id: "lmctl-driver",
          name: host.scratchFile("driver.mjs", fileHookSource({ mcp }) + DRIVER),
        },
      ],
    },
  ]);
}

/** `provider/model` names one of the user's other providers. */
function route(name: string): { provider: string; model: string } {
  const [provider, ...rest] = name.split("/");
  return rest.length > 0
    ? { provider, model: rest.join("/") }
    : { provider: OWN_PROVIDER, model: name };
}

/** Node's line reader also breaks at these two separators. */
function jsonLine(value: object): string {
  return JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}
