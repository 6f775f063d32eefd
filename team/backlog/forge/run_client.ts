/** Runs the programs that talk to a remote, none of which gives up on a silent one by itself. */
import { childEnv, startTool } from "../../base/platform/mod.ts";
import { LmctlError } from "../../error.ts";
import { shellProgram } from "../../programs/launcher/mod.ts";
import { endProcesses, redactor } from "../../programs/process/mod.ts";
import { formatDuration } from "../../time.ts";
import { patienceMs } from "./pace.ts";

export interface ClientResult {
  code: number;
  stdout: string;
  /** It has no login in it. */
  stderr: string;
}

interface ClientOptions {
  /** Who it talks to, for the error. */
  peer: string;
  signal: AbortSignal;
  input?: string;
}

/** Runs a program of the user's, such as `gh`, through the launcher. */
export function runClient(
  command: readonly string[],
  options: ClientOptions & { env?: Record<string, string | undefined> },
): Promise<ClientResult> {
  options.signal.throwIfAborted();
  const [launcher, ...args] = shellProgram();
  const child = startTool(launcher, {
    args: [...args, "-c", 'exec "$@"', "sh", ...command],
    cwd: "/",
    env: childEnv(options.env),
    stdin: options.input === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
    detached: true,
  });
  return finishClient(child, options);
}

/** Reads a child that has just started. It is ended, with its own, if it falls silent or on abort. */
export async function finishClient(
  child: Deno.ChildProcess,
  { peer, signal, input }: ClientOptions,
): Promise<ClientResult> {
  // It is known by its pid, so its mark is one that no process has.
  const [mark, startedAt] = [crypto.randomUUID(), Date.now()];
  const silent = new AbortController();
  const over = AbortSignal.any([signal, silent.signal]);
  let timer = setTimeout(() => silent.abort(), patienceMs());
  const read = async (stream: ReadableStream<BufferSource>): Promise<string> => {
    let text = "";
    for await (const piece of stream.pipeThrough(new TextDecoderStream(), { signal: over })) {
      clearTimeout(timer);
      timer = setTimeout(() => silent.abort(), patienceMs());
      text += piece;
    }
    return text;
  };
  // One that exits without reading says why by its own output.
  if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  try {
    const [stdout, stderr] = await Promise.all([read(child.stdout), read(child.stderr)]);
    return { code: (await child.status).code, stdout, stderr: withoutLogins(stderr) };
  } catch (thrown) {
    await endProcesses({ mark, pid: child.pid, startedAt });
    await child.status;
    signal.throwIfAborted();
    if (!silent.signal.aborted) throw thrown;
    throw new LmctlError("timeout", `${peer} didn't answer for ${formatDuration(patienceMs())}`);
  } finally {
    clearTimeout(timer);
  }
}

function withoutLogins(text: string): string {
  return redactor(Deno.env.toObject())(text).replace(/(https?:\/\/)[^\s/]*@/g, "$1");
}
