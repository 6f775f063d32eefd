/** The one place where a check, a set-up or the notifier starts. */
import { onDisk } from "../../error.ts";
import {
  childEnv,
  homePath,
  realPath,
  startChild,
  watcherIsTold,
} from "../../base/platform/mod.ts";
import { findBash, shellProgram } from "../launcher/mod.ts";
import { confiningScript, type Policy, requireSandbox } from "../sandbox/mod.ts";
import {
  settingsInUse,
  withoutAccountSecrets,
  withoutForgeLogin,
} from "../../base/settings/mod.ts";
import { shellWord } from "../../words.ts";
import { settlesWithin, unlessAborted } from "../../time.ts";
import { SHELL_HOME_VARIABLE, TURN_VARIABLE } from "../../variables.ts";
import { endProcesses, MARK_VARIABLE } from "./end_processes.ts";
import { adaptPipelines, mayHavePipeline, withPipefail } from "./pipelines.ts";
import { type CommandOutput, commandOutput } from "./shell_output.ts";

export interface ShellOptions {
  dir: string;
  /** What it gets in the sandbox, unless the settings turn that off. */
  policy: Policy | "unconfined";
  /** Marks its processes. Give one that nothing else has, as all with that mark are ended. */
  mark: string;
  signal: AbortSignal;
  timeoutMs?: number;
  /** Its stdin. Without this it has none. */
  input?: string;
  spawned?: (pid: number) => void;
  /** Changes to its environment. */
  env?: Record<string, string | undefined>;
  /** A new file for the whole output. */
  log?: string;
  /** Values to blank out besides the environment's secrets, by the names to put in their place. */
  secrets?: Readonly<Record<string, string>>;
  /** Gets the output as it comes, without secrets or colours. */
  printed?: (text: string) => void;
  /** Lets only the last part of a pipeline decide, as the shell does by itself. */
  lenient?: boolean;
}

export interface ShellResult {
  exitCode: number;
  /** The end of what it wrote to both streams, without secrets or colours. A cut is marked. */
  output: string;
  timedOut: boolean;
}

const COMMAND_VARIABLE = "LMCTL_SHELL_COMMAND";
/** As `timeout` exits. A command that ran out of time never passes, whatever it exits with. */
export const TIMED_OUT = 124;
/** The sandbox has no terminal of its own, which a shell needs for Ctrl-C. `script` makes one. */
const CONFINED_SHELL = `[ -x "$SHELL" ] || export SHELL=/bin/sh
if [ -t 0 ] && script -V >/dev/null 2>&1; then exec script -qe /dev/null; fi; exec "$SHELL"`;

/** Runs a command of the operator's to its end, and then ends every process that it started. */
export async function runShellCommand(
  command: string,
  options: ShellOptions,
): Promise<ShellResult> {
  const { mark, signal, timeoutMs = Infinity } = options;
  signal.throwIfAborted();
  const evaluation = evaluationOf(command, { ...options, bash: findBash() });
  const { script, env, ownEnv } = await shellFor(evaluation.script, {
    ...options,
    env: { ...options.env, ...evaluation.env },
  });
  using output = await commandOutput(ownEnv, options);
  const startedAt = Date.now();
  const child = startShell(script, env, options);
  const reader = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const reading = readAll(reader, output);
  let timedOut = false;
  let hasExited = false;
  try {
    options.spawned?.(child.pid);
    // If the log can't be written, nothing reads the pipe, and the command would wait for ever.
    const exited = Promise.race([child.status, reading.then(() => child.status)]);
    timedOut = !await unlessAborted(settlesWithin(exited, timeoutMs), signal);
    hasExited = !timedOut;
  } finally {
    await endProcesses({ mark, pid: child.pid, startedAt }, { hasExited });
    // A process that escaped may hold the pipe open for good.
    await settlesWithin(reading, 1000);
    await reader.cancel();
    await reading;
  }
  return {
    exitCode: timedOut ? TIMED_OUT : (await child.status).code,
    output: output.end,
    timedOut,
  };
}

/** A script for /bin/sh that runs a command, and the variable that it reads the command from. */
export function evaluationOf(
  command: string,
  { lenient, bash }: { lenient?: boolean; bash: string | undefined },
): { script: string; env: Record<string, string> } {
  const isStrict = !lenient && mayHavePipeline(command);
  const evaluate = `eval "$${COMMAND_VARIABLE}"`;
  return {
    script: isStrict ? withPipefail(evaluate, bash) : evaluate,
    // Not an argument, which other users could read: a webhook's address is a secret.
    env: { [COMMAND_VARIABLE]: isStrict ? adaptPipelines(command) : command },
  };
}

/** Gives this terminal to the user's own shell, with a check's environment, until they leave it. */
export async function openUserShell(
  options: Pick<ShellOptions, "dir" | "mark" | "policy" | "signal">,
): Promise<number> {
  const [launcher, ...args] = shellProgram();
  const isConfined = options.policy !== "unconfined" && await requireSandbox();
  const { script, env } = await shellFor(isConfined ? CONFINED_SHELL : 'exec "${SHELL:-/bin/sh}"', {
    ...options,
    env: { SHELL: Deno.env.get("SHELL") },
  });
  const child = onDisk(
    `open a shell in ${options.dir}`,
    () => startChild(launcher, { args: [...args, "-c", script], cwd: options.dir, env }),
  );
  try {
    await unlessAborted(child.status, options.signal);
  } finally {
    await endProcesses({ mark: options.mark });
  }
  return (await child.status).code;
}

/** What to start for a script. `ownEnv` is what it would get unconfined, with the user's secrets. */
async function shellFor(
  script: string,
  options: Pick<ShellOptions, "dir" | "mark" | "policy" | "env">,
): Promise<{ script: string; env: Record<string, string>; ownEnv: Record<string, string> }> {
  const { dir, policy } = options;
  const ownEnv = await shellEnv(options);
  if (policy === "unconfined") return { script, env: ownEnv, ownEnv };
  if (!await requireSandbox()) {
    // A set-up that is all the user's own may need the login for GitHub's package registry.
    const withheld = policy.installs?.credentials ? {} : withoutForgeLogin(policy.expose);
    return {
      script,
      env: await shellEnv({ ...options, env: { ...withheld, ...options.env } }),
      ownEnv,
    };
  }
  const confining = confiningScript({ ...policy, dir }, ownEnv);
  const asked = Object.entries(ownEnv).filter(([name]) => options.env?.[name] !== undefined);
  return {
    script: `set -- /bin/sh -c ${shellWord(script)}\n${confining.script}`,
    env: { ...confining.env, ...Object.fromEntries(asked) },
    ownEnv,
  };
}

async function shellEnv(
  { dir, mark, env }: Pick<ShellOptions, "dir" | "mark" | "env">,
): Promise<Record<string, string>> {
  return childEnv({
    ...withoutAccountSecrets(await settingsInUse()),
    [TURN_VARIABLE]: undefined,
    LMCTL_SELF_SESSIONID: undefined,
    ...env,
    [SHELL_HOME_VARIABLE]: realPath(homePath()),
    [MARK_VARIABLE]: mark,
    PWD: dir,
  });
}

function startShell(
  script: string,
  env: Record<string, string>,
  { dir, input }: ShellOptions,
): Deno.ChildProcess {
  const [launcher, ...args] = shellProgram();
  // A command may clear its environment, and so starts only once the watcher has its pid.
  const wait = `read -r LMCTL_START || exit;${input === undefined ? " exec </dev/null;" : ""}`;
  const child = onDisk(`run a command in ${dir}`, () =>
    startChild(launcher, {
      // One pipe for both streams keeps their lines in order.
      args: [...args, "-c", `${wait} exec 2>&1; ${script}`],
      cwd: dir,
      env,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
      detached: true,
    }));
  // A command is free not to read its input.
  watcherIsTold().then(() => new Blob(["\n", input ?? ""]).stream().pipeTo(child.stdin)).catch(
    () => {},
  );
  return child;
}

async function readAll(
  reader: ReadableStreamDefaultReader<string>,
  output: CommandOutput,
): Promise<void> {
  for (let isLast = false; !isLast;) {
    const { value = "", done } = await reader.read();
    output.add(value, isLast = done);
  }
}
