/** The one place where a check, a set-up or the notifier starts. */
import { onDisk } from "../../error.ts";
import { childEnv, homePath, realPath } from "../../base/platform/mod.ts";
import { shellProgram } from "../plugins/mod.ts";
import { settingsInUse, withoutAccountSecrets } from "../../base/settings/mod.ts";
import { settlesWithin, sleep } from "../../time.ts";
import { SHELL_HOME_VARIABLE, TURN_VARIABLE } from "../../variables.ts";
import { endProcesses, MARK_VARIABLE } from "./end_processes.ts";
import { redactor } from "./redact.ts";

export interface ShellOptions {
  dir: string;
  /** Marks its processes. Give one that nothing else has, as all with that mark are ended. */
  mark: string;
  signal: AbortSignal;
  timeoutMs?: number;
  /** Its stdin. Without this it has none. */
  input?: string;
  spawned?: (pid: number) => void;
}

export interface ShellResult {
  exitCode: number;
  /** The end of what it wrote to both streams, without secrets or colours. */
  output: string;
  timedOut: boolean;
}

const COMMAND_VARIABLE = "LMCTL_SHELL_COMMAND";
const OUTPUT_CHARS = 8000;
/** More is held than is given, so that a secret is still whole when it is blanked out. */
const HELD_CHARS = 4 * OUTPUT_CHARS;
/** As `timeout` exits. A command that ran out of time never passes, whatever it exits with. */
const TIMED_OUT = 124;

/** Runs a command of the operator's to its end, and then ends every process that it started. */
export async function runShellCommand(
  command: string,
  options: ShellOptions,
): Promise<ShellResult> {
  const { dir, mark, signal, timeoutMs, input } = options;
  signal.throwIfAborted();
  const env = childEnv({
    ...withoutAccountSecrets(await settingsInUse()),
    [TURN_VARIABLE]: undefined,
    LMCTL_SELF_SESSIONID: undefined,
    // Not an argument, which other users could read: a webhook's address is a secret.
    [COMMAND_VARIABLE]: command,
    [SHELL_HOME_VARIABLE]: realPath(homePath()),
    [MARK_VARIABLE]: mark,
    PWD: dir,
  });
  const startedAt = Date.now();
  const child = startShell(dir, env, input);
  const reader = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const reading = readEnd(reader);
  const over = new AbortController();
  let timedOut = false;
  try {
    options.spawned?.(child.pid);
    const limit = sleep(timeoutMs ?? Infinity, AbortSignal.any([signal, over.signal]));
    timedOut = await Promise.race([child.status.then(() => false), limit.then(() => true)]);
  } finally {
    over.abort();
    await endProcesses({ mark, pid: child.pid, startedAt });
    // A process that escaped may hold the pipe open for good.
    if (!await settlesWithin(reading, 1000)) await reader.cancel();
  }
  // It is slow to load, and most commands run no shell.
  const { stripVTControlCharacters } = await import("node:util");
  const output = redactor(env)(stripVTControlCharacters(await reading)).replaceAll("\0", "");
  return {
    exitCode: timedOut ? TIMED_OUT : (await child.status).code,
    output: output.trimEnd().slice(-OUTPUT_CHARS).toWellFormed(),
    timedOut,
  };
}

function startShell(dir: string, env: Record<string, string>, input?: string): Deno.ChildProcess {
  const [launcher, ...args] = shellProgram();
  const child = onDisk(`run a command in ${dir}`, () =>
    new Deno.Command(launcher, {
      // One pipe for both streams keeps their lines in order.
      args: [...args, "-c", `exec 2>&1; eval "$${COMMAND_VARIABLE}"`],
      cwd: dir,
      clearEnv: true,
      env,
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "null",
      detached: true,
    }).spawn());
  // A command is free not to read its input.
  if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  return child;
}

async function readEnd(reader: ReadableStreamDefaultReader<string>): Promise<string> {
  let end = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    end = (end + read.value).slice(-HELD_CHARS);
  }
  return end;
}
