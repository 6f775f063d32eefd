/** All that differs between the kinds of runner: how to get a shell there. */
import { LmctlError, onDisk } from "../../../error.ts";
import {
  childEnv,
  findProgram,
  type Finished,
  signalChild,
  startTool,
} from "../../../base/platform/mod.ts";
import { shellProgram } from "../../../programs/launcher/mod.ts";
import { settlesWithin } from "../../../time.ts";
import { excerpt } from "../../../words.ts";

export interface Transport {
  /** Its name in messages, such as `lab:build1`. */
  where: string;
  /** The user's program that it drives. */
  program: string;
  /** What keeps a command from the rest of that machine. */
  confinement: "sandbox" | "container" | "none";
  /** Whether it can leave the network out of a slot that doesn't need it. */
  canBeOffline?: boolean;
  /** How long `command` may take to reach its shell. */
  startLimitMs: number;
  /** A command that removes what a slot leaves there. It is run even if lmctl is killed. */
  removal?(name: string): string[];
  /** Makes room for a slot, and gives the command that runs `SHELL` in it. */
  command(slot: NewSlot): string[] | Promise<string[]>;
}

export interface NewSlot {
  /** No other has it, and it is fit for a container or a Job. */
  name: string;
  network: boolean;
  signal: AbortSignal;
}

/** What every transport runs. All else arrives on standard input. */
export const SHELL = 'IFS= read -r line && eval "$line"';
/** The first process of a container must have this variable, with the slot's name. */
export const SLOT_VARIABLE = "LMCTL_SLOT";
export const LABEL = { key: "app.kubernetes.io/managed-by", value: "lmctl" };
/** The folders that a container can write. The slot's own is in the first. */
export const CONTAINER_FOLDERS = ["/var/tmp", "/tmp"];

const REMOVAL_LIMIT_MS = 15_000;

/** The error for what went wrong with a runner, and not with the work. */
export function trouble(where: string, what: string, hint?: string): LmctlError {
  const line = excerpt(what.replace(/[\p{Cc}\s]+/gu, " ").trim(), 600);
  return new LmctlError("no_runner", `Cannot run on ${where}: ${line}`, {
    hint: hint ?? "mend that and try again, or check on this machine with `--runner local`",
  });
}

export function requireProgram({ where, program }: Transport): void {
  if (findProgram(program)) return;
  throw trouble(
    where,
    `\`${program}\` isn't on PATH`,
    `install ${program}, or choose another runner`,
  );
}

/** Starts a program on this machine, with a pipe for each stream. */
export function startProgram(command: string[], env?: Record<string, string>): Deno.ChildProcess {
  const [launcher, ...args] = shellProgram();
  return onDisk(`start ${command[0]}`, () =>
    startTool(launcher, {
      args: [...args, "-c", 'exec "$@"', "sh", ...command],
      env: childEnv(env),
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: true,
    }));
}

/** Runs a program on this machine to its end. It is killed if the signal aborts. */
export async function runProgram(
  command: string[],
  { input, env, signal }: { input: string; env?: Record<string, string>; signal?: AbortSignal },
): Promise<Finished> {
  const child = startProgram(command, env);
  using _kill = killOnAbort(child, signal);
  const [{ success }, stdout, stderr] = await Promise.all([
    child.status,
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {}),
  ]);
  return { ok: success, stdout, stderr };
}

export function killOnAbort(child: Deno.ChildProcess, signal?: AbortSignal): Disposable {
  const kill = (): void => signalChild(child, "SIGKILL");
  if (signal?.aborted) kill();
  signal?.addEventListener("abort", kill);
  return { [Symbol.dispose]: () => signal?.removeEventListener("abort", kill) };
}

/**
 * Has a shell run a command when its input ends, which the kernel sees to however lmctl does. So it
 * isn't among the children that end with lmctl. Gives the function that has it run sooner.
 */
export function runAtTheEnd(command: string[]): () => Promise<void> {
  const [launcher, ...args] = shellProgram();
  const child = onDisk(`start ${command[0]}`, () =>
    new Deno.Command(launcher, {
      args: [...args, "-c", 'read -r _; exec "$@"', "sh", ...command],
      clearEnv: true,
      env: childEnv(),
      stdin: "piped",
      stdout: "null",
      stderr: "null",
      detached: true,
    }).spawn());
  return async () => {
    await child.stdin.close().catch(() => {});
    if (!await settlesWithin(child.status, REMOVAL_LIMIT_MS)) child.unref();
  };
}
