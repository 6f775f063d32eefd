/**
 * Nothing that lmctl starts may outlive it, and a killed process can end nothing. So with its first
 * child it starts a watcher: a shell that waits on a pipe, which the kernel closes however lmctl
 * ends. The shell then runs a command that ends what is left. After an orderly end it runs nothing.
 */
import { TURN_VARIABLE } from "../../variables.ts";
import { shellWord } from "../../words.ts";
import { signalChild } from "./processes.ts";
import { childEnv } from "./programs.ts";

/** The variable that marks all that one lmctl has started, with all that those have started. */
export const STARTER_VARIABLE = "LMCTL_STARTED_BY";

/** What would be left if this process died now. The watcher's command gets it as JSON. */
export interface Leftovers {
  /** The value of `STARTER_VARIABLE`. */
  mark: string;
  /** A tool has no mark, and a child that clears its environment loses it, so each has its pid here. */
  children: { pid: number; startedAt: number }[];
  /** The sandbox's placeholders. */
  places: string[];
  /** The files that each tell how to undo a merge, for as long as that is under way. */
  merges: string[];
}

/** The command lines that start a shell, and that clean up. */
export interface WatcherCommands {
  shell(): readonly string[];
  cleanUp: readonly string[];
}

type ChildOptions = Deno.CommandOptions & { env: Record<string, string> };

const mark = crypto.randomUUID();
const children = new Set<Leftovers["children"][number]>();
const places = new Set<readonly string[]>();
const merges = new Set<string>();
let commands: WatcherCommands | undefined;
let watcher: WritableStreamDefaultWriter<Uint8Array> | undefined;
let telling: Promise<void> | undefined;

/** Says how to start the watcher, which this folder is too low to know. */
export function watchChildrenWith(given: WatcherCommands): void {
  commands = given;
}

/** Starts a program that ends with this process, as does all that it starts. It gets only `env`. */
export function startChild(program: string, options: ChildOptions): Deno.ChildProcess {
  return startTool(program, { ...options, env: { ...options.env, [STARTER_VARIABLE]: mark } });
}

/**
 * Starts a tool of the user's, such as git or ssh. It ends with this process, but a daemon that it
 * has left doesn't: the user's other work may rely on a gpg-agent or a shared ssh connection.
 */
export function startTool(program: string, options: ChildOptions): Deno.ChildProcess {
  watcher ??= startWatcher();
  const child = new Deno.Command(program, { ...options, clearEnv: true }).spawn();
  const entry = { pid: child.pid, startedAt: Date.now() };
  children.add(entry);
  child.status.finally(() => children.delete(entry));
  tellWatcher();
  return child;
}

/** Has placeholders removed if this process dies before the result is disposed of. */
export function clearIfKilled(paths: readonly string[]): Disposable {
  const entry = [...paths];
  places.add(entry);
  if (paths.length > 0) {
    watcher ??= startWatcher();
    tellWatcher();
  }
  return { [Symbol.dispose]: () => void places.delete(entry) };
}

/** Has the merge that a file tells of undone, if this process dies before the result is disposed of. */
export function undoIfKilled(file: string): Disposable {
  merges.add(file);
  tellWatcher();
  return { [Symbol.dispose]: () => void merges.delete(file) };
}

/** Waits until the watcher has the pid of each child so far. Till then it knows only their mark. */
export async function watcherIsTold(): Promise<void> {
  await telling;
}

/** Ends aren't told: a pid counts only with its start time, and a place only once nobody holds it. */
function tellWatcher(): void {
  telling = watcher?.write(new TextEncoder().encode(`${leftoversNow()}\n`)).catch(() => {});
}

function leftoversNow(): string {
  const held = [...new Set([...places].flat())];
  const leftovers: Leftovers = { mark, children: [...children], places: held, merges: [...merges] };
  return JSON.stringify(leftovers);
}

function startWatcher(): typeof watcher {
  if (!commands) return undefined;
  const script = `last=${shellWord(leftoversNow())}
while read -r line; do last=$line; done
exec ${commands.cleanUp.map(shellWord).join(" ")} "$last"`;
  try {
    const [launcher, ...args] = commands.shell();
    const shell = new Deno.Command(launcher, {
      // With the script in its arguments, `pkill -f lmctl` would end the watcher too.
      args: [...args, "-c", 'eval "$WATCHER"'],
      cwd: "/",
      clearEnv: true,
      env: childEnv({ WATCHER: script, DENO_NO_UPDATE_CHECK: "1", [TURN_VARIABLE]: undefined }),
      stdin: "piped",
      stdout: "null",
      stderr: "null",
      // Out of the process group, which may be killed as a whole.
      detached: true,
    }).spawn();
    shell.unref();
    addEventListener("unload", () => {
      // What is left now, such as a browser that was opened from a terminal, is meant to stay.
      if (children.size === 0) signalChild(shell, "SIGKILL");
    });
    return shell.stdin.getWriter();
  } catch {
    // The work goes on without one. The next command that finds a dead turn ends its processes.
    commands = undefined;
    return undefined;
  }
}
