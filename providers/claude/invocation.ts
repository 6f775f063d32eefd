/** claude's command lines. It forgets effort and permissions between runs, so each has them all. */
import { SHELL_TIMEOUT_MS, unset } from "../adapter/invocation.ts";
import { allowedPrefixes } from "../adapter/permit.ts";
import type { Host, Invocation, LiveSettings, ResumedTurn, Session, Turn } from "../contract.ts";
import { messageText, schemaArgument, userLine } from "./message.ts";
import { sandboxSettings } from "./sandbox.ts";
import { serverInvocation, serverRules } from "./servers.ts";

export const CLAUDE_CLI = {
  command: "claude",
  package: "@anthropic-ai/claude-code",
  testedVersion: "2.1.358",
};

/** One turn, in a new session unless one is given. */
export function headlessInvocation(turn: Turn, host: Host, session?: Session): Invocation {
  const { args, env } = printMode({ ...turn, session, askPerson: false }, host);
  // The cap counts this run alone, not the session.
  const cap = turn.budgetUsd ? ["--max-budget-usd", String(turn.budgetUsd)] : [];
  if (!turn.images?.length) return { args: [...args, ...cap], env, stdin: messageText(turn) };
  const stdin = `${JSON.stringify(userLine(turn, crypto.randomUUID()))}\n`;
  return { args: [...args, ...cap, ...JSON_INPUT], env, stdin };
}

/** A claude that takes many turns. Its cap can't change between them, so it has none. */
export function liveInvocation(settings: LiveSettings, host: Host): Invocation {
  const { args, env } = printMode(settings, host);
  return { args: [...args, ...JSON_INPUT], env, keepStdinOpen: true };
}

export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const { args, env } = member(turn, host);
  return { args: [...resume(turn.session), ...args, "--permission-mode", MODES[turn.access]], env };
}

const MODES = { read: "dontAsk", edit: "acceptEdits", full: "bypassPermissions" };
const JSON_INPUT = ["--input-format", "stream-json"];

/** With somebody to ask, claude also offers tools that need its own interface. */
const INTERFACE_TOOLS = ["AskUserQuestion", "EnterPlanMode", "ExitPlanMode"];

/** Each promises the model a later turn, which lmctl wouldn't run. */
const LATER_TURN_TOOLS = ["ScheduleWakeup", "CronCreate", "Monitor"];

/** The user's allow rules apply in every mode, so a reader gets no tool that one could let write. */
const READER_FLAGS = ["--tools", "Read,Grep,Glob,WebFetch,WebSearch"];

/** What a claude that started lmctl left in the environment. They would tie this one to it. */
const PARENT_MARKERS = [
  "CLAUDECODE",
  "CLAUDE_PID",
  "CLAUDE_EFFORT",
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_CODE_SESSION_ID",
  "CLAUDE_CODE_SESSION_ATTENDED",
  "CLAUDE_CODE_CHILD_SESSION",
  "CLAUDE_CODE_CHILD_NOTES_DIR",
  "CLAUDE_CODE_MESSAGING_SOCKET",
  "CLAUDE_CODE_MESSAGING_TOKEN",
];

function printMode(settings: LiveSettings, host: Host): Invocation {
  const { session, access, askPerson } = settings;
  const schema = schemaArgument(settings.schema);
  const { args, env } = member(settings, host);
  return {
    args: [
      ...["-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"],
      ...session ? resume(session) : ["--session-id", crypto.randomUUID()],
      ...args,
      ...askPerson ? ["--permission-prompt-tool", "stdio"] : [],
      ...["--disallowedTools", [...LATER_TURN_TOOLS, ...askPerson ? INTERFACE_TOOLS : []].join()],
      ...["--permission-mode", askPerson && access === "read" ? "default" : MODES[access]],
      ...schema ? ["--json-schema", schema] : [],
    ],
    env: {
      ...env,
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
      // Otherwise a slow command moves to the background, and the turn ends without its result.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    },
  };
}

function resume({ id }: Session): string[] {
  // The flag's value is optional, so an id with a leading dash would be read as another flag.
  return id.startsWith("-") ? [`--resume=${id}`] : ["--resume", id];
}

function member(turn: Omit<Turn, "text">, host: Host): Invocation {
  const servers = serverInvocation(turn, host);
  return {
    args: [...servers.args, ...memberFlags(turn, host)],
    env: { ...servers.env, ...memberEnv(turn) },
  };
}

function memberFlags(turn: Omit<Turn, "text">, host: Host): string[] {
  // In JSON settings, since `--allowedTools` is a list that commas and spaces can split.
  // With no sandbox it reads in any folder, so attached files need no rule of their own.
  const own = turn.sandbox ? sandboxSettings(turn, host) : { permissions: { allow: ["Read"] } };
  const allow = [
    ...own.permissions.allow,
    ...[turn.mcp, ...turn.servers ?? []].flatMap(serverRules),
    // With a sandbox, no rule may let a command run that misses the prefix.
    ...(turn.sandbox ? [] : allowedPrefixes(turn))
      .map((prefix) => `Bash(${prefix.replace(/[\\()]/g, "\\$&")} *)`),
  ];
  return [
    ...turn.model ? ["--model", turn.model] : [],
    ...turn.effort ? ["--effort", turn.effort] : [],
    ...["--append-system-prompt-file", host.scratchFile("role.md", turn.systemPrompt)],
    ...["--settings", JSON.stringify({ ...own, permissions: { ...own.permissions, allow } })],
    ...turn.access === "read" ? READER_FLAGS : turn.writable.flatMap((dir) => ["--add-dir", dir]),
  ];
}

function memberEnv(turn: Omit<Turn, "text">): Invocation["env"] {
  return {
    ...unset(PARENT_MARKERS),
    // This variable outranks `--effort`.
    ...turn.effort ? { CLAUDE_CODE_EFFORT_LEVEL: undefined } : {},
    BASH_DEFAULT_TIMEOUT_MS: String(SHELL_TIMEOUT_MS),
    BASH_MAX_TIMEOUT_MS: String(Math.max(SHELL_TIMEOUT_MS, turn.mcp.timeoutMs)),
  };
}
